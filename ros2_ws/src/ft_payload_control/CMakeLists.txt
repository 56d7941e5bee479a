cmake_minimum_required(VERSION 3.16)
project(ft_payload_control CXX)

# Unoptimised Eigen is too slow for a control loop.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
  add_compile_definitions(NDEBUG)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)

find_package(ament_cmake REQUIRED)
find_package(controller_interface REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(generate_parameter_library REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(pluginlib REQUIRED)
find_package(realtime_tools REQUIRED)
find_package(std_msgs REQUIRED)

# What every plugin builds on.
add_library(plugin_base INTERFACE)
target_include_directories(plugin_base INTERFACE include)
target_link_libraries(plugin_base INTERFACE
  controller_interface::controller_interface
  Eigen3::Eigen
  pluginlib::pluginlib
  realtime_tools::realtime_tools
  ${geometry_msgs_TARGETS}
  ${std_msgs_TARGETS})

# One file for each plugin.
file(GLOB plugins CONFIGURE_DEPENDS cmake/*.cmake)
foreach(plugin IN LISTS plugins)
  include(${plugin})
endforeach()

ament_package()
