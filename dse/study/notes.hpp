#pragma once

#include <string>
#include <vector>

namespace dse {

/// Gathers remarks about layers into one line for each subject.
class Notes {
 public:
  /// A repeated detail is dropped.
  void add(const std::string& subject, const std::string& detail);

  /// "subject: detail, detail", in the order first added.
  std::vector<std::string> lines() const;

 private:
  struct Note {
    std::string subject;
    std::vector<std::string> details;
  };
  std::vector<Note> notes_;
};

}  // namespace dse
