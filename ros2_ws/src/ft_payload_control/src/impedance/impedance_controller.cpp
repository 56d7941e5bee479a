// The plugin around ControlLaw.

#include <memory>
#include <optional>
#include <string>

#include "controller_interface/controller_interface.hpp"
#include "from_parameters.hpp"
#include "ft_payload_control/impedance/control_law.hpp"
#include "ft_payload_control/refusing.hpp"
#include "ft_payload_control/supervision.hpp"
#include "live_gains.hpp"
#include "pluginlib/class_list_macros.hpp"
#include "target_topic.hpp"

namespace ft_payload_control::impedance
{

using controller_interface::InterfaceConfiguration;
using controller_interface::return_type;

class ImpedanceController : public controller_interface::ControllerInterface
{
public:
  CallbackReturn on_init() override
  {
    return refusing(*this, [this] { listener_.emplace(get_node()); });
  }

  CallbackReturn on_configure(const rclcpp_lifecycle::State & /*previous*/) override
  {
    return refusing(*this, [this] {
      params_ = listener_->get_params();
      law_.reset();
      arm_ = make_pinocchio_arm(arm_description(params_, get_robot_description()));
      settings_ = settings(params_, arm_->joints());
      drive_ = drive(params_);
      auto & node = *get_node();
      supervision_.emplace(node, params_.heartbeat_timeout_s);
      pose_topic_.emplace(node, "~/target_pose", params_.target.timeout_s, arm_->root());
      joints_topic_.emplace(node, "~/target_joints", params_.target.timeout_s, params_.joints);
      live_gains_.emplace(node, settings_.gains);
    });
  }

  InterfaceConfiguration command_interface_configuration() const override
  {
    return for_all_joints({drive_.interface});
  }

  InterfaceConfiguration state_interface_configuration() const override
  {
    auto result = for_all_joints({"position", "velocity"});
    if (!params_.interlock_interface.empty()) {
      result.names.push_back(params_.interlock_interface);
    }
    return result;
  }

  CallbackReturn on_activate(const rclcpp_lifecycle::State & /*previous*/) override
  {
    return refusing(*this, [this] {
      q_ = v_ = Joints::Constant(drive_.torque_per_unit.size(), NAN);
      read_joints();
      settings_.gains = live_gains_->newest();
      law_.emplace(*arm_, settings_, q_);
      interlock_ = 0.0;
      supervision_->reset();
      pose_topic_->reset();
      joints_topic_->reset();
      command(law_->holding_torque());
    });
  }

  /// Hardware may go on applying the last command, and zero would then drop the arm.
  CallbackReturn on_deactivate(const rclcpp_lifecycle::State & /*previous*/) override
  {
    command(law_->holding_torque());
    return CallbackReturn::SUCCESS;
  }

  return_type update(const rclcpp::Time & /*time*/, const rclcpp::Duration & period) override
  {
    const double dt = period.seconds();
    read_joints();
    if (supervision_->heartbeat_lost(dt)) {
      law_->hold(Fault::heartbeat_lost);
    }
    if (!params_.interlock_interface.empty()) {
      interlock_ = state_interfaces_.back().get_optional().value_or(interlock_);
      law_->hold(interlock_ == 1.0 ? Fault::none : Fault::interlock);
    }
    if (const auto gains = live_gains_->arrived()) {
      law_->retune(*gains);
    }
    command(law_->update(q_, v_, {joints_topic_->fresh(dt), pose_topic_->fresh(dt)}, dt));
    supervision_->report(law_->fault());
    const bool stop = law_->blind() || (params_.stop_on_fault && law_->fault() != Fault::none);
    return stop ? return_type::ERROR : return_type::OK;
  }

private:
  InterfaceConfiguration for_all_joints(std::initializer_list<std::string> kinds) const
  {
    InterfaceConfiguration result{controller_interface::interface_configuration_type::INDIVIDUAL};
    for (const auto & joint : params_.joints) {
      for (const auto & kind : kinds) {
        result.names.push_back(std::string(joint).append("/").append(kind));
      }
    }
    return result;
  }

  /// An interface that asynchronous hardware is writing just now keeps its last value.
  void read_joints()
  {
    for (Eigen::Index i = 0; i < q_.size(); ++i) {
      q_[i] = state_interfaces_[2 * i].get_optional().value_or(q_[i]);
      v_[i] = state_interfaces_[2 * i + 1].get_optional().value_or(v_[i]);
    }
  }

  void command(const Joints & torque)
  {
    for (Eigen::Index i = 0; i < torque.size(); ++i) {
      std::ignore = command_interfaces_[i].set_value(torque[i] / drive_.torque_per_unit[i]);
    }
  }

  std::optional<impedance_parameters::ParamListener> listener_;
  Params params_;
  std::unique_ptr<ArmModel> arm_;
  Settings settings_;
  Drive drive_;
  std::optional<ControlLaw> law_;
  std::optional<Supervision> supervision_;
  std::optional<TargetTopic<geometry_msgs::msg::PoseStamped, Eigen::Isometry3d>> pose_topic_;
  std::optional<TargetTopic<sensor_msgs::msg::JointState, Joints>> joints_topic_;
  std::optional<LiveGains> live_gains_;
  Joints q_, v_;
  double interlock_ = 0.0;
};

}  // namespace ft_payload_control::impedance

PLUGINLIB_EXPORT_CLASS(
  ft_payload_control::impedance::ImpedanceController, controller_interface::ControllerInterface)
