cmake_minimum_required(VERSION 3.21)
project(triangle LANGUAGES NONE)

# In your own project, copy Hlslc.cmake beside this file.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
include(Hlslc)

hlslc_add_shader(shaders triangle.hlsl PROFILE vs_6_0)
hlslc_add_shader(shaders shade.hlsl PROFILE ps_6_0 DEFINES EXPOSURE=1.5)
hlslc_add_shader(shaders shade.hlsl PROFILE ps_6_0 DEFINES EXPOSURE=1.5 SPIRV)
