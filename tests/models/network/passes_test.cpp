#include "models/network/passes.hpp"

#include <doctest/doctest.h>

#include "models/samples/network_builder.hpp"
#include "models/support/error.hpp"

namespace dse::testing {
namespace {

Network classifier(int classes, bool with_softmax) {
  NetworkBuilder builder({1, 1, 4});
  builder.dense(classes);
  if (with_softmax) builder.pixelwise(LayerKind::Softmax);
  builder.layer(builder.last()).layout = {{classes}};
  return *builder.build();
}

TEST_CASE("dropping the softmax leaves the logits, in the output's layout") {
  for (const bool with_softmax : {false, true}) {
    const Network network = with_softmax_mode(classifier(3, with_softmax), SoftmaxMode::None);
    CHECK(network.size() == 2);
    CHECK(network.layers.back().kind == LayerKind::Dense);
    CHECK(network.layers.back().layout.dimensions == std::vector<std::int64_t>{3});
  }
}

TEST_CASE("argmax follows the logits, once") {
  for (const bool with_softmax : {false, true}) {
    const Network network = with_softmax_mode(classifier(3, with_softmax), SoftmaxMode::Argmax);
    REQUIRE(network.size() == 3);
    const Layer& argmax = network.layers.back();
    CHECK(argmax.kind == LayerKind::Argmax);
    CHECK(argmax.name == "argmax1");
    CHECK(argmax.inputs == std::vector{1});
    CHECK(argmax.layout.dimensions == std::vector<std::int64_t>{3});
    CHECK(with_softmax_mode(network, SoftmaxMode::Argmax).size() == 3);
  }
}

TEST_CASE("a softmax mode that leaves nothing to compute is refused") {
  CHECK_THROWS_AS(with_softmax_mode(classifier(1, false), SoftmaxMode::Argmax), InputError);
  NetworkBuilder builder({1, 1, 4});
  builder.pixelwise(LayerKind::Softmax);
  CHECK_THROWS_AS(with_softmax_mode(*builder.build(), SoftmaxMode::None), InputError);
}

TEST_CASE("layers that the output does not need are dropped") {
  NetworkBuilder builder({2, 2, 1});
  builder.conv(1, square(1));
  const int sum = builder.add(0, builder.conv(1, square(1), Activation::None, 0));
  builder.dense(1);
  const Network network = ending_at(*builder.build(), sum);
  REQUIRE(network.size() == 3);
  CHECK(network.layers[1].name == "conv2");
  CHECK(network.layers[2].inputs == std::vector{0, 1});
}

}  // namespace
}  // namespace dse::testing
