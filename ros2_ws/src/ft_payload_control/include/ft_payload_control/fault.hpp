// Why a plugin has stopped. No ROS.

#ifndef FT_PAYLOAD_CONTROL__FAULT_HPP_
#define FT_PAYLOAD_CONTROL__FAULT_HPP_

#include <cstdint>

namespace ft_payload_control
{

enum class Fault : std::uint8_t
{
  none,
  bad_state,
  bad_calibration,
  bias_invalid,
  sensor_zeroed,
  sensor_silent,
  sensor_not_finite,
  heartbeat_lost,
  interlock,
  force_limit,
  torque_limit,
  speed_limit,
  distance_limit,
};

/// The code that `~/fault` carries.
constexpr const char * name(Fault fault) noexcept
{
  switch (fault) {
    case Fault::none:
      break;
    case Fault::bad_state:
      return "bad_state";
    case Fault::bad_calibration:
      return "bad_calibration";
    case Fault::bias_invalid:
      return "bias_invalid";
    case Fault::sensor_zeroed:
      return "sensor_zeroed";
    case Fault::sensor_silent:
      return "sensor_silent";
    case Fault::sensor_not_finite:
      return "sensor_not_finite";
    case Fault::heartbeat_lost:
      return "heartbeat_lost";
    case Fault::interlock:
      return "interlock";
    case Fault::force_limit:
      return "force_limit";
    case Fault::torque_limit:
      return "torque_limit";
    case Fault::speed_limit:
      return "speed_limit";
    case Fault::distance_limit:
      return "distance_limit";
  }
  return "";
}

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__FAULT_HPP_
