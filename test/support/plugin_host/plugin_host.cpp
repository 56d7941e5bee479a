// Loads controllers, and updates them once for each row of doubles on standard input.
// support/hosted_plugins.py describes its use.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <deque>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "controller_interface/chainable_controller_interface.hpp"
#include "controller_interface/controller_interface.hpp"
#include "pluginlib/class_loader.hpp"
#include "rclcpp/executors/single_threaded_executor.hpp"

extern thread_local long heap_calls;
extern thread_local long lock_calls;

using controller_interface::ControllerInterfaceBase;
using Strings = std::vector<std::string>;

struct Hosted
{
  std::shared_ptr<ControllerInterfaceBase> controller;
  Strings columns{"wall_us", "cpu_us", "heap_calls", "lock_calls", "error"};
  std::vector<std::shared_ptr<const hardware_interface::Handle>> outputs;
  std::vector<hardware_interface::StateInterface::ConstSharedPtr> inputs;
  std::vector<double> row;
};

double microseconds(clockid_t clock)
{
  timespec now{};
  clock_gettime(clock, &now);
  return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
}

template <class Interface>
std::shared_ptr<Interface> make_interface(const std::string & name, double * value)
{
  const auto slash = name.rfind('/');
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  return std::make_shared<Interface>(name.substr(0, slash), name.substr(slash + 1), value);
}

/// A lifecycle transition, which must end in the state `label`.
void require(const rclcpp_lifecycle::State & state, const std::string & label)
{
  if (state.label() != label) {
    throw std::runtime_error("the controller is not " + label);
  }
}

void connect(Hosted & hosted, const Strings & names, std::vector<double> & states)
{
  static std::deque<double> commanded;
  auto & controller = *hosted.controller;
  std::vector<hardware_interface::LoanedStateInterface> reads;
  std::vector<hardware_interface::LoanedCommandInterface> writes;
  for (const auto & name : controller.state_interface_configuration().names) {
    const auto column = std::find(names.begin(), names.end(), name) - names.begin();
    hosted.inputs.push_back(
      make_interface<hardware_interface::StateInterface>(name, &states.at(column)));
    reads.emplace_back(hosted.inputs.back());
  }
  for (const auto & name : controller.command_interface_configuration().names) {
    auto command =
      make_interface<hardware_interface::CommandInterface>(name, &commanded.emplace_back(NAN));
    writes.emplace_back(command, nullptr);
    hosted.outputs.push_back(command);
  }
  for (const auto & exported : controller.export_state_interfaces()) {
    hosted.outputs.push_back(exported);
  }
  controller.assign_interfaces(std::move(writes), std::move(reads));
  for (const auto & output : hosted.outputs) {
    hosted.columns.push_back(output->get_name());
  }
}

void update(Hosted & hosted, const rclcpp::Time & time, const rclcpp::Duration & period)
{
  const long heap = heap_calls;
  const long locks = lock_calls;
  const double cpu = microseconds(CLOCK_THREAD_CPUTIME_ID);
  const double wall = microseconds(CLOCK_MONOTONIC);
  const auto result = hosted.controller->update(time, period);
  hosted.row = {
    microseconds(CLOCK_MONOTONIC) - wall, microseconds(CLOCK_THREAD_CPUTIME_ID) - cpu,
    static_cast<double>(heap_calls - heap), static_cast<double>(lock_calls - locks),
    result == controller_interface::return_type::OK ? 0.0 : 1.0};
  for (const auto & output : hosted.outputs) {
    hosted.row.push_back(output->get_optional().value_or(NAN));
  }
}

[[noreturn]] void run()
{
  const auto node = std::make_shared<rclcpp::Node>(
    "plugin_host", rclcpp::NodeOptions().automatically_declare_parameters_from_overrides(true));
  const Strings names = node->get_parameter("states").as_string_array();
  const auto rate_hz = static_cast<unsigned int>(node->get_parameter("rate_hz").as_int());
  const bool paced = node->get_parameter("paced").as_bool();
  std::vector<double> states(names.size());
  const auto read_row = [&] {
    return std::fread(states.data(), sizeof(double) * states.size(), 1, stdin) == 1;
  };
  read_row();

  rclcpp::executors::SingleThreadedExecutor executor;
  pluginlib::ClassLoader<controller_interface::ControllerInterface> plain(
    "controller_interface", "controller_interface::ControllerInterface");
  pluginlib::ClassLoader<controller_interface::ChainableControllerInterface> chainable(
    "controller_interface", "controller_interface::ChainableControllerInterface");
  std::deque<Hosted> all;
  for (const auto & name : Strings(node->get_parameter("controllers").as_string_array())) {
    Hosted & hosted = all.emplace_back();
    const std::string type = node->get_parameter(name).as_string();
    if (plain.isClassAvailable(type)) {
      hosted.controller.reset(plain.createUnmanagedInstance(type));
    } else {
      hosted.controller.reset(chainable.createUnmanagedInstance(type));
    }
    auto & controller = *hosted.controller;
    const std::string urdf = node->get_parameter("robot_description").as_string();
    controller.init(name, urdf, rate_hz, "", controller.define_custom_node_options());
    require(controller.configure(), "inactive");
    connect(hosted, names, states);
    require(controller.get_node()->activate(), "active");
    executor.add_node(controller.get_node()->get_node_base_interface());
    for (const auto & column : hosted.columns) {
      std::printf("%s:%s ", name.c_str(), column.c_str());
    }
  }
  std::printf("\n");
  std::thread([&] { executor.spin(); }).detach();

  const std::chrono::nanoseconds period(1'000'000'000 / rate_hz);
  auto due = std::chrono::steady_clock::now();
  for (long cycle = 1; std::fflush(stdout) == 0 && read_row(); ++cycle) {
    if (paced) {
      std::this_thread::sleep_until(due = std::max(due + period, std::chrono::steady_clock::now()));
    }
    // They take turns to go first, and so to find the caches cold.
    for (std::size_t i = 0; i < all.size(); ++i) {
      update(
        all[(cycle + i) % all.size()], rclcpp::Time(cycle * period.count(), RCL_ROS_TIME), period);
    }
    for (const Hosted & hosted : all) {
      std::fwrite(hosted.row.data(), sizeof(double), hosted.row.size(), stdout);
    }
  }
  std::_Exit(0);
}

int main(int argc, char ** argv)
{
  try {
    rclcpp::init(argc, argv);
    run();
  } catch (const std::exception & error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
