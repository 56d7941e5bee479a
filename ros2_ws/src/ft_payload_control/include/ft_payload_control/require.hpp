// How settings that do not serve are refused. No ROS.

#ifndef FT_PAYLOAD_CONTROL__REQUIRE_HPP_
#define FT_PAYLOAD_CONTROL__REQUIRE_HPP_

#include <stdexcept>
#include <string>

namespace ft_payload_control
{

/// Throws std::invalid_argument unless `condition` holds.
inline void require(bool condition, const std::string & problem)
{
  if (!condition) {
    throw std::invalid_argument(problem);
  }
}

}  // namespace ft_payload_control

#endif  // FT_PAYLOAD_CONTROL__REQUIRE_HPP_
