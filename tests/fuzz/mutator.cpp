// Mutations that keep a file well formed, and so reach the code behind its parser.

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Random = std::minstd_rand;

std::int64_t telling_number(Random& random) {
  constexpr auto edges = std::to_array<std::int64_t>(
      {-1, -2, 255, 65536, (1 << 26) + 1, 1 << 26, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN});
  return random() % 4 == 0 ? edges[random() % edges.size()]
                           : static_cast<std::int64_t>(random() % 9);
}

/// Changes a number, or repeats, moves or drops a line.
void mutate_text(std::string& text, Random& random) {
  const auto anywhere = [&] { return random() % (text.size() + 1); };
  const auto line_start = [&] { return text.rfind('\n', anywhere()) + 1; };
  if (random() % 3 != 0) {
    const std::size_t start = std::min(text.find_first_of("0123456789", anywhere()), text.size());
    text.replace(start, text.find_first_not_of("0123456789", start) - start,
                 std::to_string(telling_number(random)));
    return;
  }
  const std::size_t start = line_start();
  const std::string line = text.substr(start, text.find('\n', start) + 1 - start);
  if (random() % 2 == 0) text.erase(start, line.size());
  if (random() % 3 != 0) text.insert(line_start(), line);
}

struct Slot {
  Message* message;
  const FieldDescriptor* field;
  int index;  ///< -1 if the field is not repeated
};

void collect_slots(Message& message, std::vector<Slot>& slots) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const int count = field->is_repeated() ? std::min(reflection.FieldSize(message, field), 64) : 0;
    for (int index = field->is_repeated() ? 0 : -1; index < count; ++index) {
      slots.push_back({&message, field, index});
      if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
      collect_slots(index < 0 ? *reflection.MutableMessage(&message, field)
                              : *reflection.MutableRepeatedMessage(&message, field, index),
                    slots);
    }
  }
}

/// Gives the slot a telling number, or the string of another slot of its kind, or takes it away.
void mutate_slot(const Slot& slot, const Slot& donor, Random& random) {
  const auto [message, field, index] = slot;
  const auto& reflection = *message->GetReflection();
  const bool keeps = random() % 6 != 0;
  if (keeps && field->cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
    index < 0 ? reflection.SetInt64(message, field, telling_number(random))
              : reflection.SetRepeatedInt64(message, field, index, telling_number(random));
  } else if (keeps && field->cpp_type() == FieldDescriptor::CPPTYPE_INT32 && index < 0) {
    reflection.SetInt32(message, field, static_cast<int>(random() % 18));
  } else if (keeps && field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) {
    index < 0 ? reflection.SetString(message, field, reflection.GetString(*donor.message, field))
              : reflection.SetRepeatedString(
                    message, field, index,
                    reflection.GetRepeatedString(*donor.message, field, donor.index));
  } else if (index < 0) {
    reflection.ClearField(message, field);
  } else {
    reflection.SwapElements(message, field, index, reflection.FieldSize(*message, field) - 1);
    reflection.RemoveLast(message, field);
  }
}

void mutate_onnx(std::string& bytes, Random& random) {
  onnx::ModelProto model;
  std::vector<Slot> slots;
  if (model.ParseFromString(bytes)) collect_slots(model, slots);
  if (slots.empty()) return;
  const Slot slot = slots[random() % slots.size()];
  std::erase_if(slots, [&](const Slot& other) { return other.field != slot.field; });
  mutate_slot(slot, slots[random() % slots.size()], random);
  bytes = model.SerializeAsString();
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  const std::string input(data, data + size);
  const std::size_t start = input.find('\n') + 1;
  if (start >= max_size) return LLVMFuzzerMutate(data, size, max_size);
  const std::string reader = input.substr(0, start);
  const bool is_text = input.find('\0') == std::string::npos;
  Random random(seed);
  if (random() % 4 == 0 || (!is_text && reader != "onnx\n")) {
    return start +
           LLVMFuzzerMutate(data + start, std::min(size, max_size) - start, max_size - start);
  }
  std::string file = input.substr(start);
  reader == "onnx\n" ? mutate_onnx(file, random) : mutate_text(file, random);
  return start + file.copy(reinterpret_cast<char*>(data + start), max_size - start);
}
