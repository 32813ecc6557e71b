#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace dse {

/// Values that are each made when they are first asked for, by any thread. Copies share them.
template <typename Key, typename Value>
class Memo {
 public:
  const Value& get(const Key& key, const auto& make) const {
    std::unique_lock lock(state_->mutex);
    Entry& entry = state_->entries[key];
    lock.unlock();
    std::call_once(entry.once, [&] { entry.value = make(); });
    return entry.value;
  }

 private:
  struct Entry {
    std::once_flag once;
    Value value;
  };
  struct State {
    std::mutex mutex;
    std::map<Key, Entry> entries;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace dse
