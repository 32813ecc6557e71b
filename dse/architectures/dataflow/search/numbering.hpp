#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace dse::dataflow {

/// Numbers distinct values in the order that they are first seen.
template <typename Value, typename Map = std::map<Value, int>>
class Numbering {
 public:
  int number(const Value& value) {
    const auto [entry, is_new] = numbers_.try_emplace(value, size());
    if (is_new) values_.push_back(value);
    return entry->second;
  }
  const Value& operator[](int number) const { return values_[number]; }
  const std::vector<Value>& values() const { return values_; }
  int size() const { return static_cast<int>(values_.size()); }

 private:
  Map numbers_;
  std::vector<Value> values_;
};

template <typename Value>
using HashNumbering = Numbering<Value, std::unordered_map<Value, int>>;

template <typename Value>
void sort_distinct(std::vector<Value>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// A few such numbers. Unlike a vector, a string has a hash, and holds a few without allocating.
using Numbers = std::u32string;

inline Numbers numbers_of(auto... numbers) { return {static_cast<char32_t>(numbers)...}; }
inline int number_at(const Numbers& numbers, std::size_t place) {
  return static_cast<int>(numbers[place]);
}

}  // namespace dse::dataflow
