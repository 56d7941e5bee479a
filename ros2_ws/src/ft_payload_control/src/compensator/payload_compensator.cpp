// The plugin around Compensator: from the hardware's state interfaces to those that it exports.

#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller_interface/chainable_controller_interface.hpp"
#include "from_parameters.hpp"
#include "ft_payload_control/refusing.hpp"
#include "ft_payload_control/supervision.hpp"
#include "pluginlib/class_list_macros.hpp"
#include "ros_api.hpp"

namespace ft_payload_control::compensator
{

using controller_interface::interface_configuration_type;
using controller_interface::InterfaceConfiguration;
using controller_interface::return_type;

class PayloadCompensator : public controller_interface::ChainableControllerInterface
{
public:
  CallbackReturn on_init() override
  {
    return refusing(*this, [this] {
      listener_ = std::make_shared<compensator_parameters::ParamListener>(get_node());
    });
  }

  CallbackReturn on_configure(const rclcpp_lifecycle::State & /*previous*/) override
  {
    return refusing(*this, [this] {
      params_ = listener_->get_params();
      check_overrides(*get_node());
      require(!params_.sensor.name.empty(), "sensor.name is not set");
      tool(params_);  // first, since the links come with it
      UrdfChains chains(get_robot_description(), params_.base_link);
      auto & node = *get_node();
      api_.reset();
      api_ = std::make_shared<RosApi>(node, listener_, params_, settings(params_, chains));
      api_->listen(node);
      supervision_ = std::make_unique<Supervision>(node, params_.heartbeat_timeout_s);
      joint_names_ = chains.joints();
      joints_.resize(2, static_cast<Eigen::Index>(joint_names_.size()));
    });
  }

  CallbackReturn on_cleanup(const rclcpp_lifecycle::State & /*previous*/) override
  {
    api_.reset();
    supervision_.reset();
    return CallbackReturn::SUCCESS;
  }

  [[nodiscard]] InterfaceConfiguration command_interface_configuration() const override
  {
    return {interface_configuration_type::NONE};
  }

  [[nodiscard]] InterfaceConfiguration state_interface_configuration() const override
  {
    auto names = channels(params_.sensor.name);
    for (const auto & joint : joint_names_) {
      names.push_back(joint + "/position");
      if (params_.use_velocities) {
        names.push_back(joint + "/velocity");
      }
    }
    return {interface_configuration_type::INDIVIDUAL, names};
  }

  CallbackReturn on_activate(const rclcpp_lifecycle::State & /*previous*/) override
  {
    raw_.setConstant(unknown);
    joints_.setConstant(unknown);
    supervision_->reset();
    api_->compensator().start();
    api_->set_active(true);
    return CallbackReturn::SUCCESS;
  }

  CallbackReturn on_deactivate(const rclcpp_lifecycle::State & /*previous*/) override
  {
    write({});
    api_->set_active(false);
    api_->note({});
    return CallbackReturn::SUCCESS;
  }

protected:
  std::vector<hardware_interface::StateInterface> on_export_state_interfaces() override
  {
    std::vector<hardware_interface::StateInterface> interfaces;
    double * value = exported_.data();
    for (const auto & name : exported_names()) {
      interfaces.emplace_back(get_node()->get_name(), name, value++);
    }
    return interfaces;
  }

  return_type update_reference_from_subscribers(
    const rclcpp::Time & /*time*/, const rclcpp::Duration & /*period*/) override
  {
    return return_type::OK;
  }

  return_type update_and_write_commands(
    const rclcpp::Time & time, const rclcpp::Duration & period) override
  {
    const double period_s = period.seconds();
    Compensator & compensator = api_->compensator();
    if (supervision_->heartbeat_lost(period_s)) {
      compensator.stop(Fault::heartbeat_lost);
    }
    read();
    const auto output = compensator.update(period_s, raw_, joints_);
    write(output);
    supervision_->report(output.fault);
    api_->publish(time, period_s, output);
    return params_.stop_on_fault && output.fault != Fault::none ? return_type::ERROR
                                                                : return_type::OK;
  }

private:
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  static std::vector<std::string> channels(const std::string & sensor)
  {
    std::vector<std::string> names;
    for (const char * channel :
         {"force.x", "force.y", "force.z", "torque.x", "torque.y", "torque.z"}) {
      names.push_back(sensor + "/" + channel);
    }
    return names;
  }

  /// In the order of `exported_`.
  static std::vector<std::string> exported_names()
  {
    auto names = channels("external");
    const auto command = channels("command");
    names.insert(names.end(), command.begin(), command.end());
    names.insert(names.end(), {"valid", "contact"});
    return names;
  }

  /// An interface that asynchronous hardware is writing just now keeps its last value.
  void read()
  {
    auto interface = state_interfaces_.begin();
    const auto take = [&](double & value) {
      value = (interface++)->get_optional().value_or(value);
    };
    for (double & value : raw_) {
      take(value);
    }
    for (Eigen::Index joint = 0; joint < joints_.cols(); ++joint) {
      take(joints_(0, joint));
      if (params_.use_velocities) {
        take(joints_(1, joint));
      }
    }
  }

  void write(const Compensator::Output & output)
  {
    exported_ << output.external, output.command, output.valid ? 1.0 : 0.0,
      output.contact ? 1.0 : 0.0;
  }

  std::shared_ptr<compensator_parameters::ParamListener> listener_;
  Params params_;
  std::vector<std::string> joint_names_;
  std::shared_ptr<RosApi> api_;
  std::unique_ptr<Supervision> supervision_;
  Wrench raw_;
  Eigen::Matrix2Xd joints_;
  Eigen::Matrix<double, 14, 1> exported_ = Eigen::Matrix<double, 14, 1>::Zero();
};

}  // namespace ft_payload_control::compensator

PLUGINLIB_EXPORT_CLASS(
  ft_payload_control::compensator::PayloadCompensator,
  controller_interface::ChainableControllerInterface)
