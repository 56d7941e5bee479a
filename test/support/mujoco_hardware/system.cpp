#include <fstream>
#include <hardware_interface/system_interface.hpp>
#include <limits>
#include <map>
#include <optional>
#include <pluginlib/class_list_macros.hpp>

#include "lockstep_clock.hpp"
#include "physics.hpp"

namespace mujoco_hardware
{

using hardware_interface::return_type;

/// `Physics` behind ros2_control. The parameters of its node change the model's settings, and each
/// step appends a row of the truth to a file, where no message can be lost.
class System : public hardware_interface::SystemInterface
{
public:
  CallbackReturn on_configure(const rclcpp_lifecycle::State & /*previous*/) override
  {
    physics_.emplace(info_.hardware_parameters.at("model"));
    truth_.open(info_.hardware_parameters.at("truth"), std::ios::binary);
    for (const char * name :
         {"push", "surface", "bias", "own_gravity", "fault", "speed", "joints", "stale_commands"}) {
      get_node()->declare_parameter(name, std::vector<double>{});
    }
    on_parameters_ = get_node()->add_post_set_parameters_callback(
      [this](const std::vector<rclcpp::Parameter> & changed) { change(changed); });
    publish_states();
    clock_.emplace(get_clock(), *get_node(), physics_->period_s());
    return CallbackReturn::SUCCESS;
  }

  return_type perform_command_mode_switch(
    const std::vector<std::string> & start, const std::vector<std::string> & stop) override
  {
    const std::lock_guard lock(mutex_);
    if (start.empty() && stop.empty()) {
      return return_type::OK;
    }
    physics_->brake();
    kind_ = start.empty() ? "" : start[0].substr(start[0].rfind('/') + 1);
    command_.reset();
    if (*physics_->setting("stale_commands") == 0.0) {
      for (const auto & name : start) {
        set_command(name, kNaN);
      }
    }
    return return_type::OK;
  }

  return_type read(const rclcpp::Time & time, const rclcpp::Duration & /*period*/) override
  {
    const std::lock_guard lock(mutex_);
    const auto period = rclcpp::Duration::from_seconds(physics_->period_s());
    if (!simulated_until_) {
      simulated_until_ = time;
    }
    while (*simulated_until_ + period * 0.5 < time) {
      const Mode mode = command_ ? kModes.at(kind_) : Mode::kBraked;
      physics_->step(mode, command_.value_or(Six{}));
      *simulated_until_ += period;
      row_ = {simulated_until_->seconds(), static_cast<double>(mode), bad_commands_};
      physics_->append_truth(row_);
      truth_.write(
        reinterpret_cast<const char *>(row_.data()),
        static_cast<std::streamsize>(row_.size() * sizeof(double)));
    }
    truth_.flush();
    publish_states();
    return return_type::OK;
  }

  /// The joints stay braked until a controller's first command. Later ones must be finite.
  return_type write(const rclcpp::Time & /*time*/, const rclcpp::Duration & /*period*/) override
  {
    const std::lock_guard lock(mutex_);
    if (!kind_.empty()) {
      Six command{};
      for (size_t i = 0; i < 6; ++i) {
        command[i] = get_command(info_.joints[i].name + "/" + kind_);
      }
      if (std::all_of(command.begin(), command.end(), [](double x) { return std::isfinite(x); })) {
        command_ = command;
      } else if (command_) {
        bad_commands_ += 1.0;
      }
    }
    clock_->end_cycle(*physics_->setting("speed"));
    return return_type::OK;
  }

private:
  // In the order of support.mujoco_model.FAULTS.
  enum class Fault
  {
    kNone,
    kSilent,
    kNotANumber,
    kJointsFrozen,
    kJointsNotANumber
  };
  static constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
  inline static const std::map<std::string, Mode> kModes{
    {"position", Mode::kPosition}, {"velocity", Mode::kVelocity}, {"effort", Mode::kEffort}};

  void change(const std::vector<rclcpp::Parameter> & changed)
  {
    const std::lock_guard lock(mutex_);
    for (const auto & parameter : changed) {
      const auto & values = parameter.as_double_array();
      std::copy(values.begin(), values.end(), physics_->setting(parameter.get_name()));
      if (parameter.get_name() == "joints") {
        physics_->place();
      }
    }
  }

  void publish_states()
  {
    const auto fault = static_cast<Fault>(static_cast<int>(*physics_->setting("fault")));
    for (size_t i = 0; i < 6; ++i) {
      if (fault != Fault::kJointsFrozen) {
        const double spoilt = fault == Fault::kJointsNotANumber ? kNaN : 0.0;
        const std::string & joint = info_.joints[i].name;
        set_state(joint + "/position", physics_->positions()[i] + spoilt);
        set_state(joint + "/velocity", physics_->velocities()[i] + spoilt);
        set_state(joint + "/effort", physics_->efforts()[i]);
      }
      if (fault != Fault::kSilent) {
        const double value = fault == Fault::kNotANumber ? kNaN : physics_->reading()[i];
        set_state(info_.sensors[0].name + "/" + info_.sensors[0].state_interfaces[i].name, value);
      }
    }
  }

  std::mutex mutex_;
  std::optional<Physics> physics_;
  std::optional<rclcpp::Time> simulated_until_;
  std::string kind_;
  std::optional<Six> command_;
  double bad_commands_ = 0.0;
  std::vector<double> row_;
  std::ofstream truth_;
  rclcpp::node_interfaces::PostSetParametersCallbackHandle::SharedPtr on_parameters_;
  std::optional<LockstepClock> clock_;
};

}  // namespace mujoco_hardware

PLUGINLIB_EXPORT_CLASS(mujoco_hardware::System, hardware_interface::SystemInterface)
