# hlslc_add_shader(<target> <source> PROFILE <profile> [ENTRY <name>] [OUTPUT <file>] [SPIRV] [HEADER <variable>]
#                  [DEFINES <name[=value]>...] [INCLUDE_DIRS <dir>...] [FLAGS <flag>...])
#
# Compiles one shader when <target> is built, and again whenever a file that it includes changes. If <target> does not
# exist, it is created as part of `all`.
#
# OUTPUT is relative to the current binary folder. It defaults to the source's name, with `_<entry>` if ENTRY is given,
# and `.dxil`, `.spv` or `.h`. HEADER writes a C array of that name in place of a binary.
#
# Set HLSLC_EXECUTABLE if hlslc is not on the path.

include_guard(GLOBAL)
# Depfiles work with every generator from this version on.
cmake_policy(VERSION 3.21)

find_program(HLSLC_EXECUTABLE hlslc REQUIRED)

function(hlslc_add_shader target source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "SPIRV" "PROFILE;ENTRY;OUTPUT;HEADER" "DEFINES;INCLUDE_DIRS;FLAGS")
  if(NOT arg_PROFILE OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: hlslc_add_shader(<target> <source> PROFILE <profile> ...)")
  endif()

  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(GET source STEM LAST_ONLY name)
  set(flags -T ${arg_PROFILE})
  set(extension dxil)
  set(output_flags -Fo)
  if(DEFINED arg_ENTRY)
    list(APPEND flags -E ${arg_ENTRY})
    string(APPEND name _${arg_ENTRY})
  endif()
  if(arg_SPIRV)
    list(APPEND flags -spirv)
    set(extension spv)
  endif()
  if(DEFINED arg_HEADER)
    set(extension h)
    set(output_flags -Vn ${arg_HEADER} -Fh)
  endif()
  list(TRANSFORM arg_DEFINES PREPEND -D)
  foreach(dir IN LISTS arg_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH dir NORMALIZE)
    list(APPEND flags -I "${dir}")
  endforeach()

  if(NOT DEFINED arg_OUTPUT)
    set(arg_OUTPUT "${name}.${extension}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE output)
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")

  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${HLSLC_EXECUTABLE}" ${flags} ${arg_DEFINES} ${arg_FLAGS} ${output_flags} "${output}" -MF "${output}.d" "${source}"
    DEPENDS "${source}" "${HLSLC_EXECUTABLE}"
    DEPFILE "${output}.d"
    COMMENT "Compiling shader ${arg_OUTPUT}"
    VERBATIM)
  if(NOT TARGET ${target})
    add_custom_target(${target} ALL)
  endif()
  target_sources(${target} PRIVATE "${output}")
endfunction()
