// Clocks dse_harness under Verilator until its bench has given a verdict.
#include <verilated.h>

#include "Vdse_harness.h"

int main(int argc, char** argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.fatalOnError(false);
  Vdse_harness harness(&context);
  while (!context.gotFinish() && !context.gotError()) {
    harness.clk_i = !harness.clk_i;
    harness.eval();
  }
  harness.final();
  return context.gotError() ? 1 : 0;
}
