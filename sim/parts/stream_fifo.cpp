#include "sim/parts/stream_fifo.hpp"

#include <algorithm>

#include "models/support/error.hpp"

namespace dse {

void StreamFifo::wait_for_room() const {
  while (is_full()) sc_core::wait(popped_);
}

void StreamFifo::invite() {
  invited_tokens_ = 1;
  popped_.notify();
}

void StreamFifo::push(Token token) {
  ensure(!is_full(), "a token entered a full FIFO");
  tokens_.push_back(std::move(token));
  change_held(1);
  pushed_.notify();
}

void StreamFifo::complete(Cycles last_beat, const std::vector<Raw>& values) {
  tokens_.back().last_beat = last_beat;
  tokens_.back().values = values;
  pushed_.notify();
}

const Token& StreamFifo::wait_for_start() const {
  while (is_empty()) sc_core::wait(pushed_);
  return front();
}

const Token& StreamFifo::wait_for_completion() const {
  while (is_empty() || front().last_beat == Token::unknown) sc_core::wait(pushed_);
  return front();
}

void StreamFifo::pop() {
  tokens_.pop_front();
  invited_tokens_ = 0;
  change_held(-1);
  popped_.notify();
}

void StreamFifo::change_held(int change) {
  // Only a count that lasts past its cycle is real, since pushes and pops in a cycle are unordered.
  const Cycles now = kernel_.now();
  if (now > last_change_) peak_tokens_ = std::max(peak_tokens_, tokens_held_);
  last_change_ = now;
  tokens_held_ += change;
}

}  // namespace dse
