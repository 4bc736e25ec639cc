add_executable(array_tool array_tool.c)
target_link_libraries(array_tool PRIVATE unfold_core)
