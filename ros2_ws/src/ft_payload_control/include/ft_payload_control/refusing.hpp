// A step of a plugin's lifecycle that may be refused.

#ifndef FT_PAYLOAD_CONTROL__REFUSING_HPP_
#define FT_PAYLOAD_CONTROL__REFUSING_HPP_

#include <exception>

#include "controller_interface/controller_interface_base.hpp"

namespace ft_payload_control
{

/// Runs `step`. What it throws is logged, and fails the transition.
template <class Step>
controller_interface::CallbackReturn refusing(
  controller_interface::ControllerInterfaceBase & plugin, const Step & step)
{
  try {
    step();
    return controller_interface::CallbackReturn::SUCCESS;
  } catch (const std::exception & error) {
    RCLCPP_ERROR(plugin.get_node()->get_logger(), "%s.", error.what());
    return controller_interface::CallbackReturn::FAILURE;
  }
}

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__REFUSING_HPP_
