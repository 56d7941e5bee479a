cmake_minimum_required(VERSION 3.16)
project(cpp_compensator)

find_package(ament_cmake REQUIRED)
find_package(ft_payload_estimator REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rclcpp REQUIRED)
find_package(std_msgs REQUIRED)

add_executable(compensator src/compensator.cpp)
target_link_libraries(compensator
  ft_payload_estimator::compensation rclcpp::rclcpp ${geometry_msgs_TARGETS} ${std_msgs_TARGETS})

install(TARGETS compensator DESTINATION lib/${PROJECT_NAME})
ament_package()
