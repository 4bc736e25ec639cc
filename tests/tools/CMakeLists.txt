add_executable(array_tool array_tool.c)
target_link_libraries(array_tool PRIVATE unfold_core)

add_executable(model_threads model_threads.c)
target_link_libraries(model_threads PRIVATE unfold_shared HDF5::HDF5 Threads::Threads m)
