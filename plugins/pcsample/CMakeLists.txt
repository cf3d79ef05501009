# A library apart from the descriptor, so that tests can link it.
add_library(pcsample_parts STATIC
  cpu_time.c
  crowding.c
  cycles.c
  drain.c
  pressure.c
  sampler.c
  standby.c
  timer/images.c
  timer/silence.c
  timer/timer.c
  weights.c
)
target_link_libraries(pcsample_parts PUBLIC skopa_perf PRIVATE skopa_flags)

add_subdirectory(gpu)

skopa_add_bundled_plugin(pcsample plugin.c)
target_link_libraries(pcsample PRIVATE pcsample_gpu pcsample_parts)

skopa_add_agent_module(pcsample
  timer/module/action.c
  timer/module/entry.c
  timer/module/mappings.c
  timer/module/mask.c
  timer/module/memory.c
  timer/module/sample.c
  timer/module/signal_stack.c
  timer/module/thread.c
)
add_dependencies(pcsample pcsample_agent skopa_agent)
if(TARGET pcsample-gpu_agent)
  add_dependencies(pcsample pcsample-gpu_agent)
endif()
# Its thread routines must end in tail calls, whatever the build type.
target_compile_options(pcsample_agent PRIVATE -O2 -U_FORTIFY_SOURCE)
# A loader ends the program if a preloaded object needs a newer glibc than it has, as one in a
# container may. So this one names no symbol's version: it takes libc from the program, and asks for
# the two libraries that are empty in a new glibc and hold what it needs in an old one.
get_target_property(link_options pcsample_agent LINK_OPTIONS)
list(REMOVE_ITEM link_options LINKER:-z,defs)
set_target_properties(pcsample_agent PROPERTIES LINK_OPTIONS "${link_options};-nodefaultlibs")
target_link_libraries(pcsample_agent PRIVATE
  gcc -Wl,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0)
