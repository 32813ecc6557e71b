#include "dse/study/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace dse {

void Notes::add(const std::string& subject, const std::string& detail) {
  auto note = std::ranges::find(notes_, subject, &Note::subject);
  if (note == notes_.end()) note = notes_.insert(note, {subject});
  if (std::ranges::count(note->details, detail) == 0) note->details.push_back(detail);
}

std::vector<std::string> Notes::lines() const {
  constexpr std::size_t max_details = 12;
  std::vector<std::string> result;
  for (const auto& [subject, details] : notes_) {
    const std::span shown(details.data(), std::min(details.size(), max_details));
    result.push_back(fmt::format("{}: {}", subject, fmt::join(shown, ", ")));
    if (details.size() > shown.size()) {
      result.back() += fmt::format(" and {} more", details.size() - shown.size());
    }
  }
  return result;
}

}  // namespace dse
