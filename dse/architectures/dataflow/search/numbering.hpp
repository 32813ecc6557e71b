#pragma once

#include <map>
#include <vector>

namespace dse::dataflow {

/// Numbers distinct values in the order that they are first seen.
template <typename Value>
class Numbering {
 public:
  int number(const Value& value) {
    const auto [entry, is_new] = numbers_.try_emplace(value, size());
    if (is_new) values_.push_back(value);
    return entry->second;
  }
  const Value& operator[](int number) const { return values_[number]; }
  int size() const { return static_cast<int>(values_.size()); }

 private:
  std::map<Value, int> numbers_;
  std::vector<Value> values_;
};

}  // namespace dse::dataflow
