// Runs the compensator's maths on commands from standard input, and prints a row for each.
// It aborts if anything allocates after the constructor.

#define EIGEN_RUNTIME_NO_MALLOC
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "ft_payload_control/compensator/compensator.hpp"

namespace ft = ft_payload_control;

void * operator new(std::size_t size)
{
  if (!Eigen::internal::is_malloc_allowed()) {
    std::abort();
  }
  return std::malloc(size);
}

double next()
{
  double value = 0.0;
  if (std::scanf("%lf", &value) != 1) {
    std::abort();
  }
  return value;
}

/// In the order in which it is stored.
template <class Matrix>
void read(Matrix & matrix)
{
  for (Eigen::Index i = 0; i < matrix.size(); ++i) {
    matrix.data()[i] = next();
  }
}

template <class... Matrices>
void print(const Matrices &... matrices)
{
  const auto one = [](const auto & matrix) {
    for (Eigen::Index i = 0; i < matrix.size(); ++i) {
      std::printf(" %.17g", matrix.data()[i]);
    }
  };
  (one(matrices), ...);
}

ft::Chain read_chain()
{
  ft::Chain chain;
  chain.joints.resize(static_cast<std::size_t>(next()));
  Eigen::Index column = 0;
  for (auto & joint : chain.joints) {
    read(joint.origin.matrix());
    read(joint.axis);
    joint.slides = next() != 0.0;
    joint.column = column++;
  }
  read(chain.tip.matrix());
  return chain;
}

ft::Compensator::Settings read_settings()
{
  ft::Compensator::Settings settings;
  settings.sensor_link = read_chain();
  settings.joints = static_cast<Eigen::Index>(settings.sensor_link.joints.size());
  if (next() != 0.0) {
    settings.output_chain = read_chain();
  } else {
    read(settings.link_T_output.matrix());
  }
  settings.sensor_timeout_s = next();
  settings.limits = {{next(), next()}, next(), next(), next(), next()};
  settings.command = {{next(), next()}, {next(), next()}, next()};
  read(settings.command.axis);
  settings.command.axis_in_base = next() != 0.0;
  settings.command.approach_force_N = next();
  return settings;
}

ft::Tool read_tool()
{
  ft::Tool tool;
  auto & affine = tool.affine;
  read(tool.sensor_origin);
  read(affine.frame_R_sensor);
  read(affine.wrench_scale);
  read(affine.base_R_wrench);
  read(affine.gravity_base);
  read(affine.load);
  read(affine.bias);
  read(affine.inertial_load);
  affine.wrench_in_base = next() != 0.0;
  tool.delay_s = next();
  tool.name_hash = static_cast<std::size_t>(next());
  tool.fault = next() != 0.0 ? ft::Fault::none : ft::Fault::bias_invalid;
  return tool;
}

int main()
{
  const auto settings = read_settings();
  ft::Compensator compensator(settings);
  Eigen::Matrix2Xd joints(2, settings.joints);
  Eigen::internal::set_is_malloc_allowed(false);
  for (char word[16]; std::scanf("%15s", word) == 1; std::printf("\n"), std::fflush(stdout)) {
    const std::string_view command(word);
    if (command == "cycle") {
      const double period_s = next();
      ft::Wrench raw;
      read(raw);
      read(joints);
      const auto output = compensator.update(period_s, raw, joints);
      std::printf("%s,%d %d", name(output.fault), output.valid, output.contact);
      print(output.external, output.command);
    } else if (command == "offer") {
      compensator.offer(read_tool());
    } else if (command == "start") {
      compensator.start();
    } else if (command == "zeroed") {
      compensator.sensor_zeroed();
    } else if (command == "stop") {
      compensator.stop(ft::Fault::heartbeat_lost);
    } else if (command == "tare") {
      if (const auto change = compensator.tare()) {
        print(*change);
      }
    } else if (command == "begin_weighing") {
      compensator.begin_weighing();
    } else if (command == "weigh") {
      const auto weighing = compensator.weigh();
      std::printf("%d %.17g", static_cast<int>(weighing.outcome), weighing.piece.mass_kg);
      print(weighing.piece.com_m, weighing.unseen_axis);
    } else if (command == "release") {
      compensator.release();
    } else {
      std::abort();
    }
  }
}
