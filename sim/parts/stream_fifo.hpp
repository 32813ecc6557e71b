#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "models/layers/arithmetic.hpp"
#include "sim/core/kernel.hpp"

namespace dse {

/// A block of pixels in flight, with the cycles at which its beats reach the head of a FIFO.
struct Token {
  static constexpr Cycles unknown = -1;

  Cycles first_beat = 0;
  Cycles last_beat = unknown;
  std::vector<Raw> values;  ///< [row][column][channel]; empty in a run without values
};

/// A bounded FIFO with credits. A sender reserves a token's space before it starts on the token,
/// and gets the credit back once the token's last beat has left.
///
/// One of no capacity is a direct link, which has room only once its reader has invited a token.
class StreamFifo {
 public:
  StreamFifo(const Kernel& kernel, std::int64_t capacity_tokens)
      : kernel_(kernel), capacity_tokens_(capacity_tokens) {}

  bool is_full() const { return tokens_held_ == capacity_tokens_ + invited_tokens_; }
  void wait_for_room() const;
  void invite();
  /// A sender that cannot yet tell when its last beat will go finishes the token with `complete`.
  void push(Token token);
  void complete(Cycles last_beat, const std::vector<Raw>& values);

  bool is_empty() const { return tokens_.empty(); }
  /// Waits until the oldest token has been started, or completed.
  const Token& wait_for_start() const;
  const Token& wait_for_completion() const;
  const Token& front() const { return tokens_.front(); }
  void pop();

  std::int64_t peak_tokens() const { return peak_tokens_; }
  const std::int64_t& tokens_held() const { return tokens_held_; }

 private:
  void change_held(int change);

  const Kernel& kernel_;
  std::int64_t capacity_tokens_;
  std::int64_t invited_tokens_ = 0;
  std::deque<Token> tokens_;
  std::int64_t tokens_held_ = 0;
  std::int64_t peak_tokens_ = 0;
  Cycles last_change_ = 0;
  sc_core::sc_event pushed_;
  sc_core::sc_event popped_;
};

}  // namespace dse
