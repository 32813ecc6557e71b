# Packs hls4ml's project, between AXI4-Stream ports, as IP. build.tcl runs this.
source settings.tcl
set flags "-std=[expr {$hls_tool eq "vivado_hls" ? "c++0x" : "c++14"}] -Ihls4ml_prj/firmware"
open_project -reset ip
set_top dse_top
add_files wrapper/dse_top.cpp -cflags $flags
add_files hls4ml_prj/firmware/myproject.cpp -cflags $flags
open_solution -reset solution
set_part $part
create_clock -period [expr {1000.0 / $clock_mhz}]
csynth_design
export_design -format ip_catalog
exit
