<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='function_dstrace_cache_visit' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_feed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_instruction' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_rewind' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_set_last' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_calls_stack' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_check_emulator' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_cursor_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_cursor_last_address' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_cursor_next' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_cursor_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_cursor_progress' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_cursor_view' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_diff_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_diff_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_diff_object' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_diff_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_diff_pair' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_edges_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_edges_count' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_edges_list' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_feedback_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_feedback_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_feedback_reset' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_feedback_start' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_feedback_stop' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_get_backend' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_get_machine' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_get_missing_hook' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_kind_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_loss_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_loss_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_moment_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_parse_size' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_process_view' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_profile_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_profile_cover' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_profile_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_profile_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_real_stack_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_real_stack_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_add_tracee' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_attach' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_attach_cpus' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_attach_self' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_fd' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_launch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_look' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_pump' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_snapshot' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_recorder_status' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_run_selftest' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_sched_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_space_kept_sources' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_space_mapping' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_space_open_file' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_stack_frame' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_call_source' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_find' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_find_data' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_inlined' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_inlined_after' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_source' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_symbols_statement' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_thread_name_at' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_archive' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_check' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_count_packets' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_kind_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_moment' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_open_fd' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_open_raw_pt' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_open_samples' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_set_decoding' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_set_sysroot' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_thread' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_trace_watch_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_view_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_close' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_code' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_comm' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_commit' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_data' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_exit' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_flush' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_fork' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_gap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_keep_files' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_kernel_symbols' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_mmap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_moment' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_open_fd' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_overwritten' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_status' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_dstrace_writer_switch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_ptrace_bts' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='function_ptrace_bts_reap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='macros' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_bts_qualifier' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_bts_struct' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ability' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_access' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_archive' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_backend_info' size='928' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_backend_state' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_branch' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_branch_flags' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_branch_stack_kind' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_cache_entry' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_cache_request' size='4176' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_calls_observer' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_coverage' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_coverage_type' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_cursor_options' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_decoder' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_decoding' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_decoding_flags' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_branch' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_build_doubts' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_doubts' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_file' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_line' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_options' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_outcome' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_pair' size='256' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_run' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_side' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_diff_treatment' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_edge' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_edges_options' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_entry' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_error' size='1040' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_exit' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_feedback_options' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_fetch' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_file' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_file_kind' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_file_watcher' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_frame' size='72' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_image' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_image_flags' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_image_part' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_inlined' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_instruction' size='152' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_instruction_kind' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_item' size='176' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_item_type' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_kind_info' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_launch' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_limit' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_location' size='120' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_loss' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_loss_info' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_machine' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_mapping' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_memory' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_missing_hook' size='200' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_moment' size='296' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_moment_kind' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_origin' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_pebs_setup' size='72' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_profile_count' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_profile_info' size='120' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_profile_options' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_pt_setup' size='72' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_raw_pt' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_real_frame' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_real_stack' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_recorder_options' size='136' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_recorder_status' size='136' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_register' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_sample' size='192' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_sample_flags' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_sched' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_selftest_result' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_source' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_source_state' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_stack' size='120' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_stack_part' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_symbols_options' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_thread' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_trace_flags' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_trace_info' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_trace_kind' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_unwind_end' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_view' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_writer_mapping' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_writer_options' size='200' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_writer_status' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_ptrace_bts_config' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='probe.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <array-type-def dimensions='1' type-id='c894953d' size-in-bits='48' id='86cf1ee3'>
      <subrange length='6' type-id='f0981eeb' id='52fa524b'/>
    </array-type-def>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8192' id='b54ce520'>
      <subrange length='1024' type-id='f0981eeb' id='c60446f8'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1024' id='e3204322'>
      <subrange length='128' type-id='f0981eeb' id='1eb1687a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='192' id='6653bb13'>
      <subrange length='24' type-id='f0981eeb' id='fdd3342b'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='256' id='16dc656a'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='32768' id='d16c6df4'>
      <subrange length='4096' type-id='f0981eeb' id='bc1b5ddc'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='80f4b756' size-in-bits='128' id='35e20666'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='326b8b5e' size-in-bits='128' id='5b573b7e'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <array-type-def dimensions='1' type-id='e1e29910' size-in-bits='4096' id='9207cb4b'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='e1e29910' size-in-bits='1024' id='bc55fb5a'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='4dd5ea39' size-in-bits='768' id='79bbfd8b'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <enum-decl name='bts_qualifier' id='0f84de44'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='BTS_INVALID' value='0'/>
      <enumerator name='BTS_BRANCH' value='1'/>
      <enumerator name='BTS_TASK_ARRIVES' value='2'/>
      <enumerator name='BTS_TASK_DEPARTS' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_access' id='575c81f1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_ACCESS_NONE' value='0'/>
      <enumerator name='DSTRACE_ACCESS_ADDRESS' value='1'/>
      <enumerator name='DSTRACE_ACCESS_TIMED_LOAD' value='2'/>
      <enumerator name='DSTRACE_ACCESS_STORE' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_backend_state' id='15ecdf07'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_BACKEND_ABSENT' value='0'/>
      <enumerator name='DSTRACE_BACKEND_UNTESTED' value='1'/>
      <enumerator name='DSTRACE_BACKEND_READY' value='2'/>
      <enumerator name='DSTRACE_BACKEND_FAILED' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_branch_flags' id='46922e17'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_BRANCH_FROM_HIDDEN' value='1'/>
      <enumerator name='DSTRACE_BRANCH_TO_HIDDEN' value='2'/>
      <enumerator name='DSTRACE_BRANCH_FROM_OUTSIDE' value='4'/>
      <enumerator name='DSTRACE_BRANCH_SAMPLED' value='256'/>
      <enumerator name='DSTRACE_BRANCH_EMPTY' value='512'/>
      <enumerator name='DSTRACE_BRANCH_PREDICTED' value='1024'/>
      <enumerator name='DSTRACE_BRANCH_MISPREDICTED' value='2048'/>
      <enumerator name='DSTRACE_BRANCH_IN_TRANSACTION' value='4096'/>
      <enumerator name='DSTRACE_BRANCH_ABORT' value='8192'/>
      <enumerator name='DSTRACE_BRANCH_WRONG_PATH' value='16384'/>
    </enum-decl>
    <enum-decl name='dstrace_branch_stack_kind' id='5e1754f7'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_BRANCH_STACK_ALL' value='1'/>
      <enumerator name='DSTRACE_BRANCH_STACK_SOME' value='2'/>
      <enumerator name='DSTRACE_BRANCH_STACK_CALLS' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_coverage_type' id='baadef86'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_COVERAGE_FUNCTION' value='0'/>
      <enumerator name='DSTRACE_COVERAGE_BRANCH' value='1'/>
      <enumerator name='DSTRACE_COVERAGE_LINE' value='2'/>
    </enum-decl>
    <enum-decl name='dstrace_decoder' id='c7d19c3d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_DECODER_FAST' value='0'/>
      <enumerator name='DSTRACE_DECODER_LIBIPT' value='1'/>
    </enum-decl>
    <enum-decl name='dstrace_decoding_flags' id='9fb39fc2'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_DECODE_AHEAD' value='1'/>
    </enum-decl>
    <enum-decl name='dstrace_diff_build_doubts' id='3baac8e7'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_DIFF_NO_LINES' value='1'/>
      <enumerator name='DSTRACE_DIFF_NO_NAMES' value='2'/>
      <enumerator name='DSTRACE_DIFF_NO_TEXT' value='4'/>
      <enumerator name='DSTRACE_DIFF_OTHER_OPTIONS' value='8'/>
    </enum-decl>
    <enum-decl name='dstrace_diff_doubts' id='030af142'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_DIFF_JOINED_LATE' value='1'/>
      <enumerator name='DSTRACE_DIFF_MAPPINGS_LOST' value='2'/>
      <enumerator name='DSTRACE_DIFF_FILTERED' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_diff_outcome' id='e434f4a3'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_DIFF_EQUAL' value='0'/>
      <enumerator name='DSTRACE_DIFF_PARTED' value='1'/>
      <enumerator name='DSTRACE_DIFF_PREFIX' value='2'/>
      <enumerator name='DSTRACE_DIFF_UNPAIRED' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_diff_treatment' id='0d3ee97b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_DIFF_COMPARED' value='0'/>
      <enumerator name='DSTRACE_DIFF_RUNTIME' value='1'/>
      <enumerator name='DSTRACE_DIFF_OTHER_BUILD' value='2'/>
      <enumerator name='DSTRACE_DIFF_NOT_CHOSEN' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_entry' id='b6613045'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_ENTRY_UNSEEN' value='0'/>
      <enumerator name='DSTRACE_ENTRY_CALL' value='1'/>
      <enumerator name='DSTRACE_ENTRY_JUMP' value='2'/>
      <enumerator name='DSTRACE_ENTRY_SIGNAL' value='3'/>
      <enumerator name='DSTRACE_ENTRY_INTERRUPT' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_exit' id='4e03c4eb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_EXIT_RETURN' value='0'/>
      <enumerator name='DSTRACE_EXIT_UNWOUND' value='1'/>
      <enumerator name='DSTRACE_EXIT_CUT' value='2'/>
    </enum-decl>
    <enum-decl name='dstrace_file_kind' id='82705f50'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_FILE_PROGRAM' value='0'/>
      <enumerator name='DSTRACE_FILE_DEBUG' value='1'/>
    </enum-decl>
    <enum-decl name='dstrace_image_flags' id='dde4c414'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_IMAGE_HAS_BASE' value='1'/>
      <enumerator name='DSTRACE_IMAGE_PART' value='2'/>
    </enum-decl>
    <enum-decl name='dstrace_instruction_kind' id='6753047c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_INSTRUCTION_UNKNOWN' value='0'/>
      <enumerator name='DSTRACE_INSTRUCTION_PLAIN' value='1'/>
      <enumerator name='DSTRACE_INSTRUCTION_CONDITIONAL' value='2'/>
      <enumerator name='DSTRACE_INSTRUCTION_JUMP' value='3'/>
      <enumerator name='DSTRACE_INSTRUCTION_CALL' value='4'/>
      <enumerator name='DSTRACE_INSTRUCTION_RETURN' value='5'/>
      <enumerator name='DSTRACE_INSTRUCTION_INTERRUPT' value='6'/>
    </enum-decl>
    <enum-decl name='dstrace_item_type' id='2e7e9411'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_ITEM_BRANCHES' value='0'/>
      <enumerator name='DSTRACE_ITEM_GAP' value='1'/>
      <enumerator name='DSTRACE_ITEM_SWITCH' value='2'/>
      <enumerator name='DSTRACE_ITEM_PTWRITE' value='3'/>
      <enumerator name='DSTRACE_ITEM_SAMPLES' value='4'/>
      <enumerator name='DSTRACE_ITEM_MOMENT' value='5'/>
    </enum-decl>
    <enum-decl name='dstrace_limit' id='86932066'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_LIMIT_MAX_SIZE' value='1'/>
      <enumerator name='DSTRACE_LIMIT_RLIMIT' value='2'/>
      <enumerator name='DSTRACE_LIMIT_DISK' value='3'/>
      <enumerator name='DSTRACE_LIMIT_QUOTA' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_loss' id='80c29d9c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_LOSS_OVERFLOW' value='1'/>
      <enumerator name='DSTRACE_LOSS_RING_FULL' value='2'/>
      <enumerator name='DSTRACE_LOSS_BUSY' value='3'/>
      <enumerator name='DSTRACE_LOSS_OFFLINE' value='4'/>
      <enumerator name='DSTRACE_LOSS_LOG_FULL' value='5'/>
      <enumerator name='DSTRACE_LOSS_PRIVILEGED' value='6'/>
      <enumerator name='DSTRACE_LOSS_UNTRACED' value='7'/>
      <enumerator name='DSTRACE_LOSS_SWITCHES' value='8'/>
      <enumerator name='DSTRACE_LOSS_STOPPED' value='9'/>
      <enumerator name='DSTRACE_LOSS_ERROR' value='10'/>
      <enumerator name='DSTRACE_LOSS_THROTTLED' value='11'/>
      <enumerator name='DSTRACE_LOSS_MULTIPLEXED' value='12'/>
      <enumerator name='DSTRACE_LOSS_GUEST' value='13'/>
      <enumerator name='DSTRACE_LOSS_REMAPPED' value='14'/>
      <enumerator name='DSTRACE_LOSS_NO_ROOM' value='15'/>
      <enumerator name='DSTRACE_LOSS_STARTED' value='16'/>
      <enumerator name='DSTRACE_LOSS_UNSTARTED' value='17'/>
      <enumerator name='DSTRACE_LOSS_NO_CODE' value='64'/>
      <enumerator name='DSTRACE_LOSS_BAD_PACKET' value='65'/>
      <enumerator name='DSTRACE_LOSS_MISMATCH' value='66'/>
      <enumerator name='DSTRACE_LOSS_WRONG_SOURCE' value='67'/>
      <enumerator name='DSTRACE_LOSS_DAMAGED' value='68'/>
      <enumerator name='DSTRACE_LOSS_REWRITTEN' value='69'/>
      <enumerator name='DSTRACE_LOSS_LOOP' value='70'/>
      <enumerator name='DSTRACE_LOSS_UNSAMPLED' value='71'/>
    </enum-decl>
    <enum-decl name='dstrace_memory' id='9a9e0c14'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_MEMORY_UNKNOWN' value='0'/>
      <enumerator name='DSTRACE_MEMORY_NULL' value='1'/>
      <enumerator name='DSTRACE_MEMORY_UNMAPPED' value='2'/>
      <enumerator name='DSTRACE_MEMORY_STACK_GUARD' value='3'/>
      <enumerator name='DSTRACE_MEMORY_NO_ACCESS' value='4'/>
      <enumerator name='DSTRACE_MEMORY_READ_ONLY' value='5'/>
      <enumerator name='DSTRACE_MEMORY_NOT_EXECUTABLE' value='6'/>
      <enumerator name='DSTRACE_MEMORY_PAST_FILE_END' value='7'/>
      <enumerator name='DSTRACE_MEMORY_NOT_CANONICAL' value='8'/>
    </enum-decl>
    <enum-decl name='dstrace_moment_kind' id='f334c50e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_MOMENT_FAULT' value='1'/>
      <enumerator name='DSTRACE_MOMENT_FATAL' value='2'/>
      <enumerator name='DSTRACE_MOMENT_LOOK' value='3'/>
      <enumerator name='DSTRACE_MOMENT_STOP' value='4'/>
      <enumerator name='DSTRACE_MOMENT_EXIT' value='5'/>
    </enum-decl>
    <enum-decl name='dstrace_register' id='4f5ee83e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_REG_AX' value='0'/>
      <enumerator name='DSTRACE_REG_BX' value='1'/>
      <enumerator name='DSTRACE_REG_CX' value='2'/>
      <enumerator name='DSTRACE_REG_DX' value='3'/>
      <enumerator name='DSTRACE_REG_SI' value='4'/>
      <enumerator name='DSTRACE_REG_DI' value='5'/>
      <enumerator name='DSTRACE_REG_BP' value='6'/>
      <enumerator name='DSTRACE_REG_SP' value='7'/>
      <enumerator name='DSTRACE_REG_IP' value='8'/>
      <enumerator name='DSTRACE_REG_FLAGS' value='9'/>
      <enumerator name='DSTRACE_REG_R8' value='10'/>
      <enumerator name='DSTRACE_REG_COUNT' value='18'/>
    </enum-decl>
    <enum-decl name='dstrace_sample_flags' id='bf291b05'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_SAMPLE_EXACT' value='1'/>
      <enumerator name='DSTRACE_SAMPLE_HAS_ADDRESS' value='2'/>
      <enumerator name='DSTRACE_SAMPLE_HAS_LATENCY' value='4'/>
      <enumerator name='DSTRACE_SAMPLE_TIMED' value='8'/>
    </enum-decl>
    <enum-decl name='dstrace_sched' id='84e0b7ca'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_SCHED_OUT_BLOCKED' value='1'/>
      <enumerator name='DSTRACE_SCHED_OUT_PREEMPTED' value='2'/>
      <enumerator name='DSTRACE_SCHED_OUT_PAGE_FAULT' value='3'/>
      <enumerator name='DSTRACE_SCHED_OUT_PAUSED' value='4'/>
      <enumerator name='DSTRACE_SCHED_OUT_EXITED' value='5'/>
      <enumerator name='DSTRACE_SCHED_IN_WOKEN' value='64'/>
      <enumerator name='DSTRACE_SCHED_IN_RESUMED' value='65'/>
      <enumerator name='DSTRACE_SCHED_IN_NEW' value='66'/>
      <enumerator name='DSTRACE_SCHED_IN_SCHEDULED' value='67'/>
    </enum-decl>
    <enum-decl name='dstrace_source_state' id='82626b64'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_SOURCE_GOOD' value='0'/>
      <enumerator name='DSTRACE_SOURCE_DOUBTFUL' value='1'/>
      <enumerator name='DSTRACE_SOURCE_CHANGED' value='2'/>
      <enumerator name='DSTRACE_SOURCE_MISSING' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_trace_flags' id='1b5723a4'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_TRACE_USER' value='1'/>
      <enumerator name='DSTRACE_TRACE_KERNEL' value='2'/>
      <enumerator name='DSTRACE_TRACE_PER_CPU' value='4'/>
      <enumerator name='DSTRACE_TRACE_EMULATED' value='8'/>
      <enumerator name='DSTRACE_TRACE_PERF_EVENT' value='16'/>
    </enum-decl>
    <enum-decl name='dstrace_trace_kind' id='4b10b8ab'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_TRACE_BTS' value='1'/>
      <enumerator name='DSTRACE_TRACE_PT' value='2'/>
      <enumerator name='DSTRACE_TRACE_PEBS' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_unwind_end' id='74320a64'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_UNWIND_NOT_RECORDED' value='0'/>
      <enumerator name='DSTRACE_UNWIND_WHOLE' value='1'/>
      <enumerator name='DSTRACE_UNWIND_NO_TABLE' value='2'/>
      <enumerator name='DSTRACE_UNWIND_BROKEN' value='3'/>
    </enum-decl>
    <enum-decl name='macros' id='2eb02025'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_DSTRACE_CALLS_MAX_DEPTH' value='16384'/>
      <enumerator name='value_PTRACE_BTS_CONFIG' value='40'/>
      <enumerator name='value_PTRACE_BTS_STATUS' value='41'/>
      <enumerator name='value_PTRACE_BTS_SIZE' value='42'/>
      <enumerator name='value_PTRACE_BTS_GET' value='43'/>
      <enumerator name='value_PTRACE_BTS_CLEAR' value='44'/>
      <enumerator name='value_PTRACE_BTS_DRAIN' value='45'/>
      <enumerator name='value_PTRACE_BTS_O_TRACE' value='1'/>
      <enumerator name='value_PTRACE_BTS_O_SCHED' value='2'/>
      <enumerator name='value_PTRACE_BTS_O_SIGNAL' value='4'/>
      <enumerator name='value_PTRACE_BTS_O_ALLOC' value='8'/>
      <enumerator name='value_DSTRACE_BRANCH_TYPE_SHIFT' value='24'/>
      <enumerator name='value_DSTRACE_BRANCH_CYCLES_SHIFT' value='32'/>
      <enumerator name='value_DSTRACE_JOBS_MAX' value='64'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='bts_struct' size-in-bits='192' is-struct='yes' visibility='default' id='65b92bb0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='qualifier' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='variant' type-id='ac5ab595' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ability' size-in-bits='128' is-struct='yes' visibility='default' id='e1e29910'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_archive' size-in-bits='384' is-struct='yes' visibility='default' id='2b942b00'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='with_source' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='files' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='missing' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_backend_info' size-in-bits='7424' is-struct='yes' visibility='default' id='9bd78617'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='state' type-id='15ecdf07' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reason' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='ability_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='abilities' type-id='9207cb4b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6336'>
        <var-decl name='event_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6400'>
        <var-decl name='events' type-id='bc55fb5a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_branch' size-in-bits='192' is-struct='yes' visibility='default' id='01f4e5c2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_cache_entry' size-in-bits='320' is-struct='yes' visibility='default' id='da2570f3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='key' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='used' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_cache_request' size-in-bits='33408' is-struct='yes' visibility='default' id='95787b12'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='prune' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='keep_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='report' type-id='bdecdb5d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='path' type-id='d16c6df4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='33088'>
        <var-decl name='limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='33152'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='33216'>
        <var-decl name='entries' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='33280'>
        <var-decl name='removed_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='33344'>
        <var-decl name='removed_entries' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_calls_observer' size-in-bits='256' is-struct='yes' visibility='default' id='3e4974c2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='enter' type-id='51457369' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='leave' type-id='69495e59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_coverage' size-in-bits='512' is-struct='yes' visibility='default' id='2c9f6e38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='baadef86' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='line' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='not_taken' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='at_least' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_cursor_options' size-in-bits='320' is-struct='yes' visibility='default' id='34c372d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='thread' type-id='e0ad5a67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='last' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='switches' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='200'>
        <var-decl name='untimed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='208'>
        <var-decl name='unused' type-id='86cf1ee3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='moments' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_decoding' size-in-bits='192' is-struct='yes' visibility='default' id='6c8c04df'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='decoder' type-id='c7d19c3d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='jobs' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_branch' size-in-bits='128' is-struct='yes' visibility='default' id='383b08a2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='326b8b5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='326b8b5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_file' size-in-bits='256' is-struct='yes' visibility='default' id='1db67d7c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='treatment' type-id='0d3ee97b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='missing' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='168'>
        <var-decl name='generated' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='176'>
        <var-decl name='rebuilt' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='build_doubts' type-id='f0981eec' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_line' size-in-bits='128' is-struct='yes' visibility='default' id='75dc80d8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='at' type-id='5b573b7e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_options' size-in-bits='448' is-struct='yes' visibility='default' id='a4f78914'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='object' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='all' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='keep' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='progress' type-id='9d360b42' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='builds' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_pair' size-in-bits='2048' is-struct='yes' visibility='default' id='695b167a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='outcome' type-id='e434f4a3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='number' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='common' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='context' type-id='002205d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fork' type-id='326b8b5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='sides' type-id='79bbfd8b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='object' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='thread_names' type-id='35e20666' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='doubts' type-id='0d532ec1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='lines' type-id='da1d510b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='line_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='forks' type-id='75dc80d8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='edits' type-id='75dc80d8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='inexact' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='passed_over' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='first_passed' type-id='326b8b5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_run' size-in-bits='128' is-struct='yes' visibility='default' id='362a8bbb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='trace' type-id='852c70cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='symbols' type-id='81a9c7bb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_diff_side' size-in-bits='384' is-struct='yes' visibility='default' id='4dd5ea39'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='thread' type-id='e0ad5a67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='next' type-id='383b08a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='goes_to' type-id='326b8b5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gaps' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='handlers' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_edge' size-in-bits='320' is-struct='yes' visibility='default' id='d48a1913'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='space' type-id='1cf1eadb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_edges_options' size-in-bits='448' is-struct='yes' visibility='default' id='c0f9b57d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='thread' type-id='e0ad5a67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='gap' type-id='c61cb7dd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='progress' type-id='9d360b42' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='branch_stacks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_error' size-in-bits='8320' is-struct='yes' visibility='default' id='e477b9bc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='message' type-id='b54ce520' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_feedback_options' size-in-bits='384' is-struct='yes' visibility='default' id='7cc3beb4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bitmap' type-id='ae3e8ca6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bitmap_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='object' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='buffer' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='kind' type-id='4b10b8ab' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_fetch' size-in-bits='512' is-struct='yes' visibility='default' id='752e0c1e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='what' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='url' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='total_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='milliseconds' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='has_ended' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_file' size-in-bits='192' is-struct='yes' visibility='default' id='dba8ac9c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fd' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_file_watcher' size-in-bits='256' is-struct='yes' visibility='default' id='0b9c2a43'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fetching' type-id='3b6ca596' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_frame' size-in-bits='576' is-struct='yes' visibility='default' id='2d90768b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='entry' type-id='b6613045' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='location' type-id='326b8b5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='site' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='site_location' type-id='326b8b5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='branches' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='guessed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='520'>
        <var-decl name='depth_guessed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='528'>
        <var-decl name='too_deep' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='536'>
        <var-decl name='resumed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='suspended' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='552'>
        <var-decl name='fiber_guessed' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_image' size-in-bits='128' is-struct='yes' visibility='default' id='7ede798f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='base' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_image_part' size-in-bits='192' is-struct='yes' visibility='default' id='58203de5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_inlined' size-in-bits='384' is-struct='yes' visibility='default' id='2f8d5a19'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='call_file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='call_line' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='outer' type-id='c9cae0cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='entry_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_instruction' size-in-bits='1216' is-struct='yes' visibility='default' id='9e377da6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='6753047c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='length' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='text' type-id='e3204322' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_item' size-in-bits='1408' is-struct='yes' visibility='default' id='24388231'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='2e7e9411' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='thread' type-id='e0ad5a67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='thread_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='branches' type-id='2f781e37' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='space' type-id='1cf1eadb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='loss' type-id='80c29d9c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='sched' type-id='84e0b7ca' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='wait_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='cause' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='payload' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='samples' type-id='3c2b84dd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='mappings_lost' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='moment' type-id='b2699667' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='branch_stack' type-id='2f781e37' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='branch_stack_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='branch_stack_kind' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_kind_info' size-in-bits='384' is-struct='yes' visibility='default' id='17503401'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='records' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='lost' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='has_samples' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='328'>
        <var-decl name='needs_code' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_launch' size-in-bits='320' is-struct='yes' visibility='default' id='c826af7d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='argv' type-id='f319fae0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='prepare' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='exec_errno' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_location' size-in-bits='960' is-struct='yes' visibility='default' id='968be489'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='object' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='has_offset' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='function_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='line' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='symbol' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='short_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='directory' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='part' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='whole_symbol' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='part_offset' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_loss_info' size-in-bits='256' is-struct='yes' visibility='default' id='a132a086'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='explanation' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lost_data' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_machine' size-in-bits='448' is-struct='yes' visibility='default' id='5de05133'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='generation' type-id='16dc656a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='family' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='model' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stepping' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='pti' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='424'>
        <var-decl name='pause_by_signal' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_mapping' size-in-bits='320' is-struct='yes' visibility='default' id='291768dc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='object' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_missing_hook' size-in-bits='1600' is-struct='yes' visibility='default' id='3fb8b17c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='59daf3ef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='needed_for' type-id='e3204322' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_moment' size-in-bits='2368' is-struct='yes' visibility='default' id='2512deee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='f334c50e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='thread' type-id='e0ad5a67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='space' type-id='1cf1eadb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='is_32_bit' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='register_mask' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='registers' type-id='ef1baaaf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='signal' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1568'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='has_address' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='memory' type-id='9a9e0c14' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1760'>
        <var-decl name='status' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='call' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='arguments' type-id='81cc5708' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='waits_for' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='faults' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_origin' size-in-bits='256' is-struct='yes' visibility='default' id='9781741c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_pebs_setup' size-in-bits='576' is-struct='yes' visibility='default' id='616c2794'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='6653bb13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='event' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='min_latency' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='access' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='400'>
        <var-decl name='trap' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='tsc_khz' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='tsc' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_profile_count' size-in-bits='192' is-struct='yes' visibility='default' id='406b9d97'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_profile_info' size-in-bits='960' is-struct='yes' visibility='default' id='c98c39e4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='object' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='gaps' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='overwritten' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ranges' type-id='41733d2a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='range_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='branches' type-id='41733d2a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='branch_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='mappings_lost' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='520'>
        <var-decl name='filtered' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='528'>
        <var-decl name='damaged' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='536'>
        <var-decl name='incomplete' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='loose_ends' type-id='41733d2a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='loose_end_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='sampled' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='branch_stacks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='addresses' type-id='41733d2a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='address_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_profile_options' size-in-bits='256' is-struct='yes' visibility='default' id='3e2ad5c6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='object' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='progress' type-id='9d360b42' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_pt_setup' size-in-bits='576' is-struct='yes' visibility='default' id='0f215e74'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rtit_ctl' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cpuid_14' type-id='a645633d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='cpuid_15_eax' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='cpuid_15_ebx' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='nonturbo_ratio' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='tsc_khz' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='tsc' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_raw_pt' size-in-bits='384' is-struct='yes' visibility='default' id='004a1d35'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='images' type-id='b191f332' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='image_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cpu_family' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='cpu_model' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cpu_stepping' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='parts' type-id='1db613fe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_real_frame' size-in-bits='192' is-struct='yes' visibility='default' id='7c6dfb04'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='stack_pointer' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='is_exact' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_real_stack' size-in-bits='256' is-struct='yes' visibility='default' id='7b0506d1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='frames' type-id='97860301' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='depth' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='74320a64' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_recorder_options' size-in-bits='1088' is-struct='yes' visibility='default' id='825bfed9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='4b10b8ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='last' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='buffer' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='period_us' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ranges' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='range_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stops' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='stop_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='pt_terms' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='only_pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='sample_period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='min_latency' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='history' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='start' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='watcher' type-id='61e20018' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_recorder_status' size-in-bits='1088' is-struct='yes' visibility='default' id='419d2183'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='records' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='threads' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='live' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gaps' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='privileged' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='untraced' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='untraced_reason' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='fatal_pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='fatal_tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='fatal_signal' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='fatal_ip' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='stopped_tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='no_room' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='branches' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='started_tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='928'>
        <var-decl name='awaits_start' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='start_hits' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='range_extra' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_sample' size-in-bits='1536' is-struct='yes' visibility='default' id='402f84b0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ip' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='latency' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data_source' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='register_mask' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='registers' type-id='ef1baaaf' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_selftest_result' size-in-bits='256' is-struct='yes' visibility='default' id='77c45684'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ktap' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='passed' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='failed' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='skipped' type-id='f0981eec' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_source' size-in-bits='320' is-struct='yes' visibility='default' id='e7581967'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='state' type-id='82626b64' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='text_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_stack' size-in-bits='960' is-struct='yes' visibility='default' id='f47d192a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='thread' type-id='e0ad5a67' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cpu' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='depth' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='too_deep' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='branches' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='location' type-id='326b8b5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='thread_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='whole' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='712'>
        <var-decl name='mappings_lost' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='fiber' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='turn' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='fiber_guessed' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_stack_part' size-in-bits='192' is-struct='yes' visibility='default' id='c7afa302'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='bytes' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_symbols_options' size-in-bits='192' is-struct='yes' visibility='default' id='1621d352'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='warn' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_thread' size-in-bits='320' is-struct='yes' visibility='default' id='e36b3e5e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='overwritten' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_trace_info' size-in-bits='448' is-struct='yes' visibility='default' id='dbfe6154'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='4b10b8ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='threads' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='timed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='branch_stacks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='samples_beside' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='undecoded' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_view' size-in-bits='256' is-struct='yes' visibility='default' id='63dc1bd3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='space' type-id='1cf1eadb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='position' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='version' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='begins' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_writer_mapping' size-in-bits='512' is-struct='yes' visibility='default' id='e39e99f0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='major' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='minor' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='inode' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='prot' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_writer_options' size-in-bits='1600' is-struct='yes' visibility='default' id='e8efaa30'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='4b10b8ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cpu_family' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='cpu_model' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cpu_stepping' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='command_line' type-id='f319fae0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pt' type-id='0f215e74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='pebs' type-id='616c2794' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='max_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='compress' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_writer_status' size-in-bits='384' is-struct='yes' visibility='default' id='dce312e0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fd' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='limit' type-id='86932066' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='limit_reason' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='moved_to' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='rescued' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ptrace_bts_config' size-in-bits='128' is-struct='yes' visibility='default' id='17f4d8cb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='signal' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='bts_size' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__1' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='clock' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pid' type-id='587f89d2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__pid_t' type-id='95e97e5e' id='3629bad8'/>
    <typedef-decl name='__uint16_t' type-id='f0981eed' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='dstrace_coverage_fn' type-id='d68a3f0c' id='a76e5d5e'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='pid_t' type-id='3629bad8' id='587f89d2'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='2' type-id='8f92235e' size-in-bits='256' id='a645633d'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='1152' id='ef1baaaf'>
      <subrange length='18' type-id='f0981eeb' id='489127f2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='384' id='81cc5708'>
      <subrange length='6' type-id='f0981eeb' id='52fa524b'/>
    </array-type-def>
    <union-decl name='__anonymous_union__' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='lbr' type-id='e7f43f73' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='event' type-id='e7f43f72' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <array-type-def dimensions='1' type-id='f0981eec' size-in-bits='64' id='0d532ec1'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eed'/>
    <pointer-type-def type-id='7824737e' size-in-bits='64' id='99cc2e08'/>
    <pointer-type-def type-id='129ab1a5' size-in-bits='64' id='67502529'/>
    <pointer-type-def type-id='fe35b389' size-in-bits='64' id='3c5b20ed'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='26a90f95' const='yes' id='57de658a'/>
    <pointer-type-def type-id='57de658a' size-in-bits='64' id='f319fae0'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='403dbc71' size-in-bits='64' id='e5f872ed'/>
    <pointer-type-def type-id='8885b9e2' size-in-bits='64' id='1ef3561c'/>
    <pointer-type-def type-id='3c7115cc' size-in-bits='64' id='d4ef03ce'/>
    <pointer-type-def type-id='6d28eba0' size-in-bits='64' id='ebea9ce2'/>
    <pointer-type-def type-id='b0c31064' size-in-bits='64' id='f1c49b36'/>
    <pointer-type-def type-id='f7d69db5' size-in-bits='64' id='68384889'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='01f4e5c2' const='yes' id='7244e767'/>
    <pointer-type-def type-id='7244e767' size-in-bits='64' id='2f781e37'/>
    <qualified-type-def type-id='da2570f3' const='yes' id='cbf46df0'/>
    <pointer-type-def type-id='cbf46df0' size-in-bits='64' id='ebc8ee2e'/>
    <qualified-type-def type-id='4bb282b7' const='yes' id='e44e9fdc'/>
    <pointer-type-def type-id='e44e9fdc' size-in-bits='64' id='5dc5d042'/>
    <qualified-type-def type-id='3e4974c2' const='yes' id='c5849e6b'/>
    <pointer-type-def type-id='c5849e6b' size-in-bits='64' id='30c52053'/>
    <qualified-type-def type-id='2c9f6e38' const='yes' id='8f5ac7e1'/>
    <pointer-type-def type-id='8f5ac7e1' size-in-bits='64' id='76e88491'/>
    <qualified-type-def type-id='6f247048' const='yes' id='40fa0805'/>
    <pointer-type-def type-id='40fa0805' size-in-bits='64' id='789ae1fd'/>
    <qualified-type-def type-id='34c372d5' const='yes' id='e8eec3a0'/>
    <pointer-type-def type-id='e8eec3a0' size-in-bits='64' id='39ddd23e'/>
    <qualified-type-def type-id='6c8c04df' const='yes' id='59e76582'/>
    <pointer-type-def type-id='59e76582' size-in-bits='64' id='2f450778'/>
    <qualified-type-def type-id='423f90c1' const='yes' id='1195799c'/>
    <pointer-type-def type-id='1195799c' size-in-bits='64' id='644e9982'/>
    <qualified-type-def type-id='383b08a2' const='yes' id='ee8109a1'/>
    <pointer-type-def type-id='ee8109a1' size-in-bits='64' id='002205d1'/>
    <qualified-type-def type-id='1db67d7c' const='yes' id='3486573f'/>
    <pointer-type-def type-id='3486573f' size-in-bits='64' id='c47b160f'/>
    <pointer-type-def type-id='a7c1b5d9' size-in-bits='64' id='12f31145'/>
    <qualified-type-def type-id='75dc80d8' const='yes' id='82fafd83'/>
    <pointer-type-def type-id='82fafd83' size-in-bits='64' id='da1d510b'/>
    <qualified-type-def type-id='a4f78914' const='yes' id='036b43c1'/>
    <pointer-type-def type-id='036b43c1' size-in-bits='64' id='4cdbeaf1'/>
    <qualified-type-def type-id='695b167a' const='yes' id='eb6acf45'/>
    <pointer-type-def type-id='eb6acf45' size-in-bits='64' id='08248bbd'/>
    <pointer-type-def type-id='7eedfb7f' size-in-bits='64' id='9def9353'/>
    <qualified-type-def type-id='362a8bbb' const='yes' id='31d7a6e6'/>
    <pointer-type-def type-id='31d7a6e6' size-in-bits='64' id='427b9324'/>
    <qualified-type-def type-id='d48a1913' const='yes' id='93ddb292'/>
    <pointer-type-def type-id='93ddb292' size-in-bits='64' id='7e0057a8'/>
    <pointer-type-def type-id='f497e855' size-in-bits='64' id='70166fa9'/>
    <qualified-type-def type-id='f565f220' const='yes' id='a7009833'/>
    <pointer-type-def type-id='a7009833' size-in-bits='64' id='feef6f5b'/>
    <qualified-type-def type-id='c0f9b57d' const='yes' id='66223aba'/>
    <pointer-type-def type-id='66223aba' size-in-bits='64' id='57e230b0'/>
    <qualified-type-def type-id='7cc3beb4' const='yes' id='47543b11'/>
    <pointer-type-def type-id='47543b11' size-in-bits='64' id='84993de1'/>
    <qualified-type-def type-id='752e0c1e' const='yes' id='5f4bf491'/>
    <pointer-type-def type-id='5f4bf491' size-in-bits='64' id='bf924261'/>
    <qualified-type-def type-id='0b9c2a43' const='yes' id='527c6ea2'/>
    <pointer-type-def type-id='527c6ea2' size-in-bits='64' id='61e20018'/>
    <qualified-type-def type-id='2d90768b' const='yes' id='5d3908dc'/>
    <pointer-type-def type-id='5d3908dc' size-in-bits='64' id='b6c91b42'/>
    <pointer-type-def type-id='7f15703b' size-in-bits='64' id='8ae8bed7'/>
    <qualified-type-def type-id='7ede798f' const='yes' id='d46f876c'/>
    <pointer-type-def type-id='d46f876c' size-in-bits='64' id='b191f332'/>
    <qualified-type-def type-id='58203de5' const='yes' id='1f5592e0'/>
    <pointer-type-def type-id='1f5592e0' size-in-bits='64' id='1db613fe'/>
    <qualified-type-def type-id='2f8d5a19' const='yes' id='49dc4bae'/>
    <pointer-type-def type-id='49dc4bae' size-in-bits='64' id='c9cae0cc'/>
    <pointer-type-def type-id='c9cae0cc' size-in-bits='64' id='90600a12'/>
    <qualified-type-def type-id='9e377da6' const='yes' id='ad206d95'/>
    <pointer-type-def type-id='ad206d95' size-in-bits='64' id='490cc3ad'/>
    <pointer-type-def type-id='27c1131e' size-in-bits='64' id='3d9d88d0'/>
    <qualified-type-def type-id='24388231' const='yes' id='43e0c630'/>
    <pointer-type-def type-id='43e0c630' size-in-bits='64' id='f4d7daee'/>
    <pointer-type-def type-id='f4d7daee' size-in-bits='64' id='33cd628c'/>
    <qualified-type-def type-id='17503401' const='yes' id='873faa76'/>
    <pointer-type-def type-id='873faa76' size-in-bits='64' id='45392ed4'/>
    <pointer-type-def type-id='b2d74273' size-in-bits='64' id='8f40adbf'/>
    <qualified-type-def type-id='968be489' const='yes' id='7b6a59c0'/>
    <pointer-type-def type-id='7b6a59c0' size-in-bits='64' id='326b8b5e'/>
    <pointer-type-def type-id='d3fe2127' size-in-bits='64' id='99822233'/>
    <pointer-type-def type-id='326b8b5e' size-in-bits='64' id='d34c879c'/>
    <qualified-type-def type-id='a132a086' const='yes' id='3e568d65'/>
    <pointer-type-def type-id='3e568d65' size-in-bits='64' id='7140735d'/>
    <pointer-type-def type-id='1af0ba33' size-in-bits='64' id='4cf27bd7'/>
    <qualified-type-def type-id='2512deee' const='yes' id='0ba56c77'/>
    <pointer-type-def type-id='0ba56c77' size-in-bits='64' id='b2699667'/>
    <pointer-type-def type-id='fb7f79ed' size-in-bits='64' id='49c89a21'/>
    <qualified-type-def type-id='9781741c' const='yes' id='f51e36c9'/>
    <pointer-type-def type-id='f51e36c9' size-in-bits='64' id='c1906759'/>
    <qualified-type-def type-id='fba94f37' const='yes' id='40b47e48'/>
    <pointer-type-def type-id='40b47e48' size-in-bits='64' id='3e22f446'/>
    <qualified-type-def type-id='406b9d97' const='yes' id='349d3044'/>
    <pointer-type-def type-id='349d3044' size-in-bits='64' id='41733d2a'/>
    <qualified-type-def type-id='c98c39e4' const='yes' id='b1660e35'/>
    <pointer-type-def type-id='b1660e35' size-in-bits='64' id='62a83acd'/>
    <pointer-type-def type-id='f62e4009' size-in-bits='64' id='ebbe7b2d'/>
    <qualified-type-def type-id='3e2ad5c6' const='yes' id='fb8740d5'/>
    <pointer-type-def type-id='fb8740d5' size-in-bits='64' id='f4eb516d'/>
    <qualified-type-def type-id='004a1d35' const='yes' id='15eb3ae4'/>
    <pointer-type-def type-id='15eb3ae4' size-in-bits='64' id='4f4d924a'/>
    <qualified-type-def type-id='7c6dfb04' const='yes' id='608c15b1'/>
    <pointer-type-def type-id='608c15b1' size-in-bits='64' id='97860301'/>
    <qualified-type-def type-id='707e7e04' const='yes' id='034e5309'/>
    <pointer-type-def type-id='034e5309' size-in-bits='64' id='574ce019'/>
    <qualified-type-def type-id='825bfed9' const='yes' id='2dfe1c6c'/>
    <pointer-type-def type-id='2dfe1c6c' size-in-bits='64' id='ad068232'/>
    <qualified-type-def type-id='419d2183' const='yes' id='f85e8b0c'/>
    <pointer-type-def type-id='f85e8b0c' size-in-bits='64' id='22d50cd2'/>
    <pointer-type-def type-id='30d30beb' size-in-bits='64' id='a813ce37'/>
    <qualified-type-def type-id='402f84b0' const='yes' id='b55025e5'/>
    <pointer-type-def type-id='b55025e5' size-in-bits='64' id='3c2b84dd'/>
    <qualified-type-def type-id='e7581967' const='yes' id='2613cea2'/>
    <pointer-type-def type-id='2613cea2' size-in-bits='64' id='792e2018'/>
    <pointer-type-def type-id='72f9ad96' size-in-bits='64' id='de5bffb0'/>
    <pointer-type-def type-id='32f52921' size-in-bits='64' id='4446c925'/>
    <qualified-type-def type-id='a1c45334' const='yes' id='3d4f5eb3'/>
    <pointer-type-def type-id='3d4f5eb3' size-in-bits='64' id='1cf1eadb'/>
    <qualified-type-def type-id='f47d192a' const='yes' id='ec1c3609'/>
    <pointer-type-def type-id='ec1c3609' size-in-bits='64' id='d3693919'/>
    <pointer-type-def type-id='ab1a7f6e' size-in-bits='64' id='5c246010'/>
    <qualified-type-def type-id='c7afa302' const='yes' id='4fb14d03'/>
    <pointer-type-def type-id='4fb14d03' size-in-bits='64' id='9d1c778b'/>
    <qualified-type-def type-id='1621d352' const='yes' id='885e3a29'/>
    <pointer-type-def type-id='885e3a29' size-in-bits='64' id='af5552b9'/>
    <qualified-type-def type-id='e36b3e5e' const='yes' id='7ebd1877'/>
    <pointer-type-def type-id='7ebd1877' size-in-bits='64' id='e0ad5a67'/>
    <pointer-type-def type-id='7d945405' size-in-bits='64' id='a3703e21'/>
    <qualified-type-def type-id='e4cf7767' const='yes' id='b49272c4'/>
    <pointer-type-def type-id='b49272c4' size-in-bits='64' id='308aecaa'/>
    <qualified-type-def type-id='dbfe6154' const='yes' id='d1607899'/>
    <pointer-type-def type-id='d1607899' size-in-bits='64' id='4dde01c9'/>
    <pointer-type-def type-id='42819261' size-in-bits='64' id='f1471f25'/>
    <qualified-type-def type-id='63dc1bd3' const='yes' id='66d326f2'/>
    <pointer-type-def type-id='66d326f2' size-in-bits='64' id='b6662608'/>
    <qualified-type-def type-id='e39e99f0' const='yes' id='f13b8d85'/>
    <pointer-type-def type-id='f13b8d85' size-in-bits='64' id='6fc00a7d'/>
    <qualified-type-def type-id='e8efaa30' const='yes' id='ba5f9ca5'/>
    <pointer-type-def type-id='ba5f9ca5' size-in-bits='64' id='f383751d'/>
    <qualified-type-def type-id='dce312e0' const='yes' id='ad7587ef'/>
    <pointer-type-def type-id='ad7587ef' size-in-bits='64' id='d504bb1f'/>
    <pointer-type-def type-id='8513d7aa' size-in-bits='64' id='5a2cc39c'/>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <pointer-type-def type-id='ad21464d' size-in-bits='64' id='84589cf9'/>
    <pointer-type-def type-id='2b942b00' size-in-bits='64' id='d3199776'/>
    <pointer-type-def type-id='9bd78617' size-in-bits='64' id='95098eaf'/>
    <pointer-type-def type-id='95787b12' size-in-bits='64' id='065d7fc0'/>
    <pointer-type-def type-id='4bb282b7' size-in-bits='64' id='ba6e511f'/>
    <pointer-type-def type-id='ba6e511f' size-in-bits='64' id='b0a9d66f'/>
    <pointer-type-def type-id='a76e5d5e' size-in-bits='64' id='59603535'/>
    <pointer-type-def type-id='6f247048' size-in-bits='64' id='f75f81fe'/>
    <pointer-type-def type-id='f75f81fe' size-in-bits='64' id='3f5960bc'/>
    <pointer-type-def type-id='423f90c1' size-in-bits='64' id='004666c9'/>
    <pointer-type-def type-id='004666c9' size-in-bits='64' id='51d3f759'/>
    <pointer-type-def type-id='f565f220' size-in-bits='64' id='44e56f76'/>
    <pointer-type-def type-id='44e56f76' size-in-bits='64' id='d12e4dd4'/>
    <pointer-type-def type-id='e477b9bc' size-in-bits='64' id='b9915d2a'/>
    <pointer-type-def type-id='b5531fa1' size-in-bits='64' id='e388f7c9'/>
    <pointer-type-def type-id='e388f7c9' size-in-bits='64' id='139e3a59'/>
    <pointer-type-def type-id='dba8ac9c' size-in-bits='64' id='f72ba8aa'/>
    <pointer-type-def type-id='c826af7d' size-in-bits='64' id='4c3cd36d'/>
    <pointer-type-def type-id='5de05133' size-in-bits='64' id='636e4e73'/>
    <pointer-type-def type-id='291768dc' size-in-bits='64' id='a513ce2a'/>
    <pointer-type-def type-id='3fb8b17c' size-in-bits='64' id='8fa798da'/>
    <pointer-type-def type-id='fba94f37' size-in-bits='64' id='57c8b52f'/>
    <pointer-type-def type-id='57c8b52f' size-in-bits='64' id='35f4f6df'/>
    <pointer-type-def type-id='7b0506d1' size-in-bits='64' id='4d2966d9'/>
    <pointer-type-def type-id='4d2966d9' size-in-bits='64' id='6b2d1089'/>
    <pointer-type-def type-id='707e7e04' size-in-bits='64' id='8af50a02'/>
    <pointer-type-def type-id='8af50a02' size-in-bits='64' id='e7befcf8'/>
    <pointer-type-def type-id='77c45684' size-in-bits='64' id='9b3acb52'/>
    <pointer-type-def type-id='ce145c1b' size-in-bits='64' id='81a9c7bb'/>
    <pointer-type-def type-id='81a9c7bb' size-in-bits='64' id='af452943'/>
    <pointer-type-def type-id='e4cf7767' size-in-bits='64' id='852c70cf'/>
    <pointer-type-def type-id='852c70cf' size-in-bits='64' id='89f5b87f'/>
    <pointer-type-def type-id='63dc1bd3' size-in-bits='64' id='8ff09313'/>
    <pointer-type-def type-id='c734d295' size-in-bits='64' id='a4478be5'/>
    <pointer-type-def type-id='a4478be5' size-in-bits='64' id='6ba116dd'/>
    <pointer-type-def type-id='e8efaa30' size-in-bits='64' id='45caf716'/>
    <pointer-type-def type-id='4cec27d2' size-in-bits='64' id='dc6166c4'/>
    <pointer-type-def type-id='5188a627' size-in-bits='64' id='2212b80b'/>
    <pointer-type-def type-id='ec58f925' size-in-bits='64' id='74d02939'/>
    <pointer-type-def type-id='0f70ac6c' size-in-bits='64' id='dab02f3e'/>
    <pointer-type-def type-id='ea03de66' size-in-bits='64' id='92f09cf0'/>
    <pointer-type-def type-id='6ca1fc7f' size-in-bits='64' id='a4c7c243'/>
    <pointer-type-def type-id='213fc1e4' size-in-bits='64' id='d32282c6'/>
    <pointer-type-def type-id='666ddfc9' size-in-bits='64' id='c319ff0d'/>
    <pointer-type-def type-id='24fb461b' size-in-bits='64' id='7dce298f'/>
    <pointer-type-def type-id='76d35f39' size-in-bits='64' id='337f221d'/>
    <pointer-type-def type-id='be3e009b' size-in-bits='64' id='f3e15ebf'/>
    <pointer-type-def type-id='4dc8f4be' size-in-bits='64' id='110c6648'/>
    <pointer-type-def type-id='6ea10465' size-in-bits='64' id='afcf28e9'/>
    <pointer-type-def type-id='feeef1a4' size-in-bits='64' id='786891ce'/>
    <pointer-type-def type-id='7cbabd14' size-in-bits='64' id='f286a0f6'/>
    <pointer-type-def type-id='ecccd3e8' size-in-bits='64' id='4a6d4f5a'/>
    <pointer-type-def type-id='0289a9d2' size-in-bits='64' id='d37f63ac'/>
    <pointer-type-def type-id='c0f5c956' size-in-bits='64' id='d36a3ec8'/>
    <pointer-type-def type-id='4759ae56' size-in-bits='64' id='b0a2c620'/>
    <pointer-type-def type-id='5946ce31' size-in-bits='64' id='dfc532b5'/>
    <pointer-type-def type-id='d1bc060f' size-in-bits='64' id='4b2987fb'/>
    <pointer-type-def type-id='3993ac1b' size-in-bits='64' id='36f8322f'/>
    <pointer-type-def type-id='8ddfba02' size-in-bits='64' id='ef42cb4c'/>
    <pointer-type-def type-id='d1aa3022' size-in-bits='64' id='fa4bdffc'/>
    <pointer-type-def type-id='a2f64248' size-in-bits='64' id='2fc182e2'/>
    <pointer-type-def type-id='17e74f1d' size-in-bits='64' id='cd009a09'/>
    <pointer-type-def type-id='b27bd938' size-in-bits='64' id='51a5f20a'/>
    <pointer-type-def type-id='8bc2ac84' size-in-bits='64' id='e0c5919e'/>
    <pointer-type-def type-id='8c654400' size-in-bits='64' id='47ece682'/>
    <pointer-type-def type-id='47068c76' size-in-bits='64' id='5d98da58'/>
    <pointer-type-def type-id='f2b4eaf9' size-in-bits='64' id='e7a0b90d'/>
    <pointer-type-def type-id='3984418e' size-in-bits='64' id='fd824600'/>
    <pointer-type-def type-id='c1ac5493' size-in-bits='64' id='2a7a184f'/>
    <pointer-type-def type-id='b3f13df6' size-in-bits='64' id='0c550608'/>
    <pointer-type-def type-id='13722ea7' size-in-bits='64' id='725e88d3'/>
    <pointer-type-def type-id='5655fc26' size-in-bits='64' id='87144318'/>
    <pointer-type-def type-id='c3dde740' size-in-bits='64' id='8f5e58ba'/>
    <pointer-type-def type-id='8874f6c0' size-in-bits='64' id='baf32722'/>
    <pointer-type-def type-id='bd8c12d8' size-in-bits='64' id='9cb8306a'/>
    <pointer-type-def type-id='51af9275' size-in-bits='64' id='ec31ba61'/>
    <pointer-type-def type-id='4f59ad07' size-in-bits='64' id='785d2dab'/>
    <pointer-type-def type-id='6e8122da' size-in-bits='64' id='2431344c'/>
    <pointer-type-def type-id='2c41a7ba' size-in-bits='64' id='581a25ec'/>
    <pointer-type-def type-id='3dcc05cc' size-in-bits='64' id='2688d53e'/>
    <pointer-type-def type-id='a265c8ff' size-in-bits='64' id='56916163'/>
    <pointer-type-def type-id='547353bb' size-in-bits='64' id='9a848b8f'/>
    <pointer-type-def type-id='032df1ae' size-in-bits='64' id='02f04948'/>
    <pointer-type-def type-id='445c40b2' size-in-bits='64' id='88b3d4ac'/>
    <pointer-type-def type-id='50232198' size-in-bits='64' id='02fc09ba'/>
    <pointer-type-def type-id='0e053216' size-in-bits='64' id='3f054210'/>
    <pointer-type-def type-id='42c4efda' size-in-bits='64' id='d831e64c'/>
    <pointer-type-def type-id='3fb4af6c' size-in-bits='64' id='fe810766'/>
    <pointer-type-def type-id='f4f7bd62' size-in-bits='64' id='6b1ab8d4'/>
    <pointer-type-def type-id='5d4b7a57' size-in-bits='64' id='f53faa23'/>
    <pointer-type-def type-id='564397cd' size-in-bits='64' id='df42c3e1'/>
    <pointer-type-def type-id='ff10d2db' size-in-bits='64' id='f974a15f'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='d2c53de4' size-in-bits='64' id='ee979b26'/>
    <pointer-type-def type-id='a28adffb' size-in-bits='64' id='a82c38b7'/>
    <pointer-type-def type-id='b55c1f6e' size-in-bits='64' id='2dba63f8'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='b96825af' size-in-bits='64' id='ae3e8ca6'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <pointer-type-def type-id='8724b6b0' size-in-bits='64' id='240ddefa'/>
    <pointer-type-def type-id='9545383b' size-in-bits='64' id='107832b7'/>
    <pointer-type-def type-id='0de74826' size-in-bits='64' id='71a44d90'/>
    <pointer-type-def type-id='fa77f378' size-in-bits='64' id='4c46419a'/>
    <pointer-type-def type-id='fe8bcc8b' size-in-bits='64' id='d74ab23f'/>
    <pointer-type-def type-id='b79dbb22' size-in-bits='64' id='074dd5ac'/>
    <pointer-type-def type-id='c367e3fb' size-in-bits='64' id='a615b9b7'/>
    <pointer-type-def type-id='2e853452' size-in-bits='64' id='68464ed4'/>
    <pointer-type-def type-id='5c2bc0f4' size-in-bits='64' id='2663b30e'/>
    <pointer-type-def type-id='e7b2dd3e' size-in-bits='64' id='c4c25298'/>
    <pointer-type-def type-id='0eab5b0f' size-in-bits='64' id='4fc7087b'/>
    <pointer-type-def type-id='5ac2ef44' size-in-bits='64' id='f4ee1176'/>
    <pointer-type-def type-id='4f7ef618' size-in-bits='64' id='ffb6427a'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='fda39aa9' size-in-bits='64' id='8102f025'/>
    <pointer-type-def type-id='31c05bf4' size-in-bits='64' id='2489df36'/>
    <pointer-type-def type-id='b82c546b' size-in-bits='64' id='b06bf047'/>
    <pointer-type-def type-id='af723701' size-in-bits='64' id='bdecdb5d'/>
    <pointer-type-def type-id='a0a57bf8' size-in-bits='64' id='9d360b42'/>
    <pointer-type-def type-id='d194c974' size-in-bits='64' id='3b6ca596'/>
    <pointer-type-def type-id='b9bcbc49' size-in-bits='64' id='c61cb7dd'/>
    <pointer-type-def type-id='e159282d' size-in-bits='64' id='51457369'/>
    <pointer-type-def type-id='9cc9711d' size-in-bits='64' id='69495e59'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='dstrace_calls' is-struct='yes' visibility='default' is-declaration-only='yes' id='4bb282b7'/>
    <class-decl name='dstrace_cursor' is-struct='yes' visibility='default' is-declaration-only='yes' id='6f247048'/>
    <class-decl name='dstrace_diff' is-struct='yes' visibility='default' is-declaration-only='yes' id='423f90c1'/>
    <class-decl name='dstrace_edges' is-struct='yes' visibility='default' is-declaration-only='yes' id='f565f220'/>
    <class-decl name='dstrace_feedback' is-struct='yes' visibility='default' is-declaration-only='yes' id='b5531fa1'/>
    <class-decl name='dstrace_profile' is-struct='yes' visibility='default' is-declaration-only='yes' id='fba94f37'/>
    <class-decl name='dstrace_recorder' is-struct='yes' visibility='default' is-declaration-only='yes' id='707e7e04'/>
    <class-decl name='dstrace_space' is-struct='yes' visibility='default' is-declaration-only='yes' id='a1c45334'/>
    <class-decl name='dstrace_symbols' is-struct='yes' visibility='default' is-declaration-only='yes' id='ce145c1b'/>
    <class-decl name='dstrace_trace' is-struct='yes' visibility='default' is-declaration-only='yes' id='e4cf7767'/>
    <class-decl name='dstrace_writer' is-struct='yes' visibility='default' is-declaration-only='yes' id='c734d295'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='type_dstrace_error' type-id='e477b9bc' mangled-name='type_dstrace_error' visibility='default' elf-symbol-id='type_dstrace_error'/>
    <var-decl name='type_dstrace_trace_kind' type-id='4b10b8ab' mangled-name='type_dstrace_trace_kind' visibility='default' elf-symbol-id='type_dstrace_trace_kind'/>
    <var-decl name='type_dstrace_trace_flags' type-id='1b5723a4' mangled-name='type_dstrace_trace_flags' visibility='default' elf-symbol-id='type_dstrace_trace_flags'/>
    <var-decl name='type_dstrace_loss' type-id='80c29d9c' mangled-name='type_dstrace_loss' visibility='default' elf-symbol-id='type_dstrace_loss'/>
    <var-decl name='type_dstrace_pt_setup' type-id='0f215e74' mangled-name='type_dstrace_pt_setup' visibility='default' elf-symbol-id='type_dstrace_pt_setup'/>
    <var-decl name='type_dstrace_access' type-id='575c81f1' mangled-name='type_dstrace_access' visibility='default' elf-symbol-id='type_dstrace_access'/>
    <var-decl name='type_dstrace_pebs_setup' type-id='616c2794' mangled-name='type_dstrace_pebs_setup' visibility='default' elf-symbol-id='type_dstrace_pebs_setup'/>
    <var-decl name='type_dstrace_sched' type-id='84e0b7ca' mangled-name='type_dstrace_sched' visibility='default' elf-symbol-id='type_dstrace_sched'/>
    <var-decl name='type_dstrace_kind_info' type-id='17503401' mangled-name='type_dstrace_kind_info' visibility='default' elf-symbol-id='type_dstrace_kind_info'/>
    <var-decl name='type_dstrace_loss_info' type-id='a132a086' mangled-name='type_dstrace_loss_info' visibility='default' elf-symbol-id='type_dstrace_loss_info'/>
    <var-decl name='type_dstrace_instruction_kind' type-id='6753047c' mangled-name='type_dstrace_instruction_kind' visibility='default' elf-symbol-id='type_dstrace_instruction_kind'/>
    <var-decl name='type_dstrace_instruction' type-id='9e377da6' mangled-name='type_dstrace_instruction' visibility='default' elf-symbol-id='type_dstrace_instruction'/>
    <var-decl name='type_dstrace_entry' type-id='b6613045' mangled-name='type_dstrace_entry' visibility='default' elf-symbol-id='type_dstrace_entry'/>
    <var-decl name='type_dstrace_exit' type-id='4e03c4eb' mangled-name='type_dstrace_exit' visibility='default' elf-symbol-id='type_dstrace_exit'/>
    <var-decl name='type_dstrace_frame' type-id='2d90768b' mangled-name='type_dstrace_frame' visibility='default' elf-symbol-id='type_dstrace_frame'/>
    <var-decl name='type_dstrace_stack' type-id='f47d192a' mangled-name='type_dstrace_stack' visibility='default' elf-symbol-id='type_dstrace_stack'/>
    <var-decl name='type_dstrace_calls_observer' type-id='3e4974c2' mangled-name='type_dstrace_calls_observer' visibility='default' elf-symbol-id='type_dstrace_calls_observer'/>
    <var-decl name='type_dstrace_view' type-id='63dc1bd3' mangled-name='type_dstrace_view' visibility='default' elf-symbol-id='type_dstrace_view'/>
    <var-decl name='type_dstrace_mapping' type-id='291768dc' mangled-name='type_dstrace_mapping' visibility='default' elf-symbol-id='type_dstrace_mapping'/>
    <var-decl name='type_dstrace_file_kind' type-id='82705f50' mangled-name='type_dstrace_file_kind' visibility='default' elf-symbol-id='type_dstrace_file_kind'/>
    <var-decl name='type_dstrace_file' type-id='dba8ac9c' mangled-name='type_dstrace_file' visibility='default' elf-symbol-id='type_dstrace_file'/>
    <var-decl name='type_dstrace_machine' type-id='5de05133' mangled-name='type_dstrace_machine' visibility='default' elf-symbol-id='type_dstrace_machine'/>
    <var-decl name='type_dstrace_backend_state' type-id='15ecdf07' mangled-name='type_dstrace_backend_state' visibility='default' elf-symbol-id='type_dstrace_backend_state'/>
    <var-decl name='type_dstrace_ability' type-id='e1e29910' mangled-name='type_dstrace_ability' visibility='default' elf-symbol-id='type_dstrace_ability'/>
    <var-decl name='type_dstrace_backend_info' type-id='9bd78617' mangled-name='type_dstrace_backend_info' visibility='default' elf-symbol-id='type_dstrace_backend_info'/>
    <var-decl name='type_dstrace_missing_hook' type-id='3fb8b17c' mangled-name='type_dstrace_missing_hook' visibility='default' elf-symbol-id='type_dstrace_missing_hook'/>
    <var-decl name='type_dstrace_selftest_result' type-id='77c45684' mangled-name='type_dstrace_selftest_result' visibility='default' elf-symbol-id='type_dstrace_selftest_result'/>
    <var-decl name='type_dstrace_diff_options' type-id='a4f78914' mangled-name='type_dstrace_diff_options' visibility='default' elf-symbol-id='type_dstrace_diff_options'/>
    <var-decl name='type_dstrace_diff_run' type-id='362a8bbb' mangled-name='type_dstrace_diff_run' visibility='default' elf-symbol-id='type_dstrace_diff_run'/>
    <var-decl name='type_dstrace_diff_branch' type-id='383b08a2' mangled-name='type_dstrace_diff_branch' visibility='default' elf-symbol-id='type_dstrace_diff_branch'/>
    <var-decl name='type_dstrace_diff_side' type-id='4dd5ea39' mangled-name='type_dstrace_diff_side' visibility='default' elf-symbol-id='type_dstrace_diff_side'/>
    <var-decl name='type_dstrace_diff_line' type-id='75dc80d8' mangled-name='type_dstrace_diff_line' visibility='default' elf-symbol-id='type_dstrace_diff_line'/>
    <var-decl name='type_dstrace_diff_outcome' type-id='e434f4a3' mangled-name='type_dstrace_diff_outcome' visibility='default' elf-symbol-id='type_dstrace_diff_outcome'/>
    <var-decl name='type_dstrace_diff_doubts' type-id='030af142' mangled-name='type_dstrace_diff_doubts' visibility='default' elf-symbol-id='type_dstrace_diff_doubts'/>
    <var-decl name='type_dstrace_diff_pair' type-id='695b167a' mangled-name='type_dstrace_diff_pair' visibility='default' elf-symbol-id='type_dstrace_diff_pair'/>
    <var-decl name='type_dstrace_diff_treatment' type-id='0d3ee97b' mangled-name='type_dstrace_diff_treatment' visibility='default' elf-symbol-id='type_dstrace_diff_treatment'/>
    <var-decl name='type_dstrace_diff_build_doubts' type-id='3baac8e7' mangled-name='type_dstrace_diff_build_doubts' visibility='default' elf-symbol-id='type_dstrace_diff_build_doubts'/>
    <var-decl name='type_dstrace_diff_file' type-id='1db67d7c' mangled-name='type_dstrace_diff_file' visibility='default' elf-symbol-id='type_dstrace_diff_file'/>
    <var-decl name='type_dstrace_edge' type-id='d48a1913' mangled-name='type_dstrace_edge' visibility='default' elf-symbol-id='type_dstrace_edge'/>
    <var-decl name='type_dstrace_edges_options' type-id='c0f9b57d' mangled-name='type_dstrace_edges_options' visibility='default' elf-symbol-id='type_dstrace_edges_options'/>
    <var-decl name='type_dstrace_feedback_options' type-id='7cc3beb4' mangled-name='type_dstrace_feedback_options' visibility='default' elf-symbol-id='type_dstrace_feedback_options'/>
    <var-decl name='type_dstrace_fetch' type-id='752e0c1e' mangled-name='type_dstrace_fetch' visibility='default' elf-symbol-id='type_dstrace_fetch'/>
    <var-decl name='type_dstrace_file_watcher' type-id='0b9c2a43' mangled-name='type_dstrace_file_watcher' visibility='default' elf-symbol-id='type_dstrace_file_watcher'/>
    <var-decl name='type_dstrace_archive' type-id='2b942b00' mangled-name='type_dstrace_archive' visibility='default' elf-symbol-id='type_dstrace_archive'/>
    <var-decl name='type_dstrace_source_state' type-id='82626b64' mangled-name='type_dstrace_source_state' visibility='default' elf-symbol-id='type_dstrace_source_state'/>
    <var-decl name='type_dstrace_source' type-id='e7581967' mangled-name='type_dstrace_source' visibility='default' elf-symbol-id='type_dstrace_source'/>
    <var-decl name='type_dstrace_cache_entry' type-id='da2570f3' mangled-name='type_dstrace_cache_entry' visibility='default' elf-symbol-id='type_dstrace_cache_entry'/>
    <var-decl name='type_dstrace_cache_request' type-id='95787b12' mangled-name='type_dstrace_cache_request' visibility='default' elf-symbol-id='type_dstrace_cache_request'/>
    <var-decl name='type_dstrace_moment_kind' type-id='f334c50e' mangled-name='type_dstrace_moment_kind' visibility='default' elf-symbol-id='type_dstrace_moment_kind'/>
    <var-decl name='type_dstrace_memory' type-id='9a9e0c14' mangled-name='type_dstrace_memory' visibility='default' elf-symbol-id='type_dstrace_memory'/>
    <var-decl name='type_dstrace_moment' type-id='2512deee' mangled-name='type_dstrace_moment' visibility='default' elf-symbol-id='type_dstrace_moment'/>
    <var-decl name='type_dstrace_real_frame' type-id='7c6dfb04' mangled-name='type_dstrace_real_frame' visibility='default' elf-symbol-id='type_dstrace_real_frame'/>
    <var-decl name='type_dstrace_stack_part' type-id='c7afa302' mangled-name='type_dstrace_stack_part' visibility='default' elf-symbol-id='type_dstrace_stack_part'/>
    <var-decl name='type_dstrace_profile_options' type-id='3e2ad5c6' mangled-name='type_dstrace_profile_options' visibility='default' elf-symbol-id='type_dstrace_profile_options'/>
    <var-decl name='type_dstrace_profile_count' type-id='406b9d97' mangled-name='type_dstrace_profile_count' visibility='default' elf-symbol-id='type_dstrace_profile_count'/>
    <var-decl name='type_dstrace_profile_info' type-id='c98c39e4' mangled-name='type_dstrace_profile_info' visibility='default' elf-symbol-id='type_dstrace_profile_info'/>
    <var-decl name='type_dstrace_coverage_type' type-id='baadef86' mangled-name='type_dstrace_coverage_type' visibility='default' elf-symbol-id='type_dstrace_coverage_type'/>
    <var-decl name='type_dstrace_coverage' type-id='2c9f6e38' mangled-name='type_dstrace_coverage' visibility='default' elf-symbol-id='type_dstrace_coverage'/>
    <var-decl name='type_ptrace_bts_config' type-id='17f4d8cb' mangled-name='type_ptrace_bts_config' visibility='default' elf-symbol-id='type_ptrace_bts_config'/>
    <var-decl name='type_bts_qualifier' type-id='0f84de44' mangled-name='type_bts_qualifier' visibility='default' elf-symbol-id='type_bts_qualifier'/>
    <var-decl name='type_bts_struct' type-id='65b92bb0' mangled-name='type_bts_struct' visibility='default' elf-symbol-id='type_bts_struct'/>
    <var-decl name='type_dstrace_recorder_options' type-id='825bfed9' mangled-name='type_dstrace_recorder_options' visibility='default' elf-symbol-id='type_dstrace_recorder_options'/>
    <var-decl name='type_dstrace_launch' type-id='c826af7d' mangled-name='type_dstrace_launch' visibility='default' elf-symbol-id='type_dstrace_launch'/>
    <var-decl name='type_dstrace_recorder_status' type-id='419d2183' mangled-name='type_dstrace_recorder_status' visibility='default' elf-symbol-id='type_dstrace_recorder_status'/>
    <var-decl name='type_dstrace_symbols_options' type-id='1621d352' mangled-name='type_dstrace_symbols_options' visibility='default' elf-symbol-id='type_dstrace_symbols_options'/>
    <var-decl name='type_dstrace_location' type-id='968be489' mangled-name='type_dstrace_location' visibility='default' elf-symbol-id='type_dstrace_location'/>
    <var-decl name='type_dstrace_inlined' type-id='2f8d5a19' mangled-name='type_dstrace_inlined' visibility='default' elf-symbol-id='type_dstrace_inlined'/>
    <var-decl name='type_dstrace_branch_stack_kind' type-id='5e1754f7' mangled-name='type_dstrace_branch_stack_kind' visibility='default' elf-symbol-id='type_dstrace_branch_stack_kind'/>
    <var-decl name='type_dstrace_trace_info' type-id='dbfe6154' mangled-name='type_dstrace_trace_info' visibility='default' elf-symbol-id='type_dstrace_trace_info'/>
    <var-decl name='type_dstrace_thread' type-id='e36b3e5e' mangled-name='type_dstrace_thread' visibility='default' elf-symbol-id='type_dstrace_thread'/>
    <var-decl name='type_dstrace_branch_flags' type-id='46922e17' mangled-name='type_dstrace_branch_flags' visibility='default' elf-symbol-id='type_dstrace_branch_flags'/>
    <var-decl name='type_dstrace_branch' type-id='01f4e5c2' mangled-name='type_dstrace_branch' visibility='default' elf-symbol-id='type_dstrace_branch'/>
    <var-decl name='type_dstrace_sample_flags' type-id='bf291b05' mangled-name='type_dstrace_sample_flags' visibility='default' elf-symbol-id='type_dstrace_sample_flags'/>
    <var-decl name='type_dstrace_register' type-id='4f5ee83e' mangled-name='type_dstrace_register' visibility='default' elf-symbol-id='type_dstrace_register'/>
    <var-decl name='type_dstrace_sample' type-id='402f84b0' mangled-name='type_dstrace_sample' visibility='default' elf-symbol-id='type_dstrace_sample'/>
    <var-decl name='type_dstrace_item_type' type-id='2e7e9411' mangled-name='type_dstrace_item_type' visibility='default' elf-symbol-id='type_dstrace_item_type'/>
    <var-decl name='type_dstrace_item' type-id='24388231' mangled-name='type_dstrace_item' visibility='default' elf-symbol-id='type_dstrace_item'/>
    <var-decl name='type_dstrace_image' type-id='7ede798f' mangled-name='type_dstrace_image' visibility='default' elf-symbol-id='type_dstrace_image'/>
    <var-decl name='type_dstrace_image_flags' type-id='dde4c414' mangled-name='type_dstrace_image_flags' visibility='default' elf-symbol-id='type_dstrace_image_flags'/>
    <var-decl name='type_dstrace_image_part' type-id='58203de5' mangled-name='type_dstrace_image_part' visibility='default' elf-symbol-id='type_dstrace_image_part'/>
    <var-decl name='type_dstrace_raw_pt' type-id='004a1d35' mangled-name='type_dstrace_raw_pt' visibility='default' elf-symbol-id='type_dstrace_raw_pt'/>
    <var-decl name='type_dstrace_decoder' type-id='c7d19c3d' mangled-name='type_dstrace_decoder' visibility='default' elf-symbol-id='type_dstrace_decoder'/>
    <var-decl name='type_dstrace_decoding_flags' type-id='9fb39fc2' mangled-name='type_dstrace_decoding_flags' visibility='default' elf-symbol-id='type_dstrace_decoding_flags'/>
    <var-decl name='type_dstrace_decoding' type-id='6c8c04df' mangled-name='type_dstrace_decoding' visibility='default' elf-symbol-id='type_dstrace_decoding'/>
    <var-decl name='type_dstrace_cursor_options' type-id='34c372d5' mangled-name='type_dstrace_cursor_options' visibility='default' elf-symbol-id='type_dstrace_cursor_options'/>
    <var-decl name='type_dstrace_unwind_end' type-id='74320a64' mangled-name='type_dstrace_unwind_end' visibility='default' elf-symbol-id='type_dstrace_unwind_end'/>
    <var-decl name='type_dstrace_real_stack' type-id='7b0506d1' mangled-name='type_dstrace_real_stack' visibility='default' elf-symbol-id='type_dstrace_real_stack'/>
    <var-decl name='type_dstrace_writer_options' type-id='e8efaa30' mangled-name='type_dstrace_writer_options' visibility='default' elf-symbol-id='type_dstrace_writer_options'/>
    <var-decl name='type_dstrace_limit' type-id='86932066' mangled-name='type_dstrace_limit' visibility='default' elf-symbol-id='type_dstrace_limit'/>
    <var-decl name='type_dstrace_writer_status' type-id='dce312e0' mangled-name='type_dstrace_writer_status' visibility='default' elf-symbol-id='type_dstrace_writer_status'/>
    <var-decl name='type_dstrace_origin' type-id='9781741c' mangled-name='type_dstrace_origin' visibility='default' elf-symbol-id='type_dstrace_origin'/>
    <var-decl name='type_dstrace_writer_mapping' type-id='e39e99f0' mangled-name='type_dstrace_writer_mapping' visibility='default' elf-symbol-id='type_dstrace_writer_mapping'/>
    <var-decl name='function_dstrace_version' type-id='e5f872ed' mangled-name='function_dstrace_version' visibility='default' elf-symbol-id='function_dstrace_version'/>
    <var-decl name='function_dstrace_kind_info' type-id='8f40adbf' mangled-name='function_dstrace_kind_info' visibility='default' elf-symbol-id='function_dstrace_kind_info'/>
    <var-decl name='function_dstrace_loss_info' type-id='4cf27bd7' mangled-name='function_dstrace_loss_info' visibility='default' elf-symbol-id='function_dstrace_loss_info'/>
    <var-decl name='function_dstrace_trace_kind_name' type-id='68384889' mangled-name='function_dstrace_trace_kind_name' visibility='default' elf-symbol-id='function_dstrace_trace_kind_name'/>
    <var-decl name='function_dstrace_loss_name' type-id='ebea9ce2' mangled-name='function_dstrace_loss_name' visibility='default' elf-symbol-id='function_dstrace_loss_name'/>
    <var-decl name='function_dstrace_sched_name' type-id='f1c49b36' mangled-name='function_dstrace_sched_name' visibility='default' elf-symbol-id='function_dstrace_sched_name'/>
    <var-decl name='function_dstrace_calls_open' type-id='5d98da58' mangled-name='function_dstrace_calls_open' visibility='default' elf-symbol-id='function_dstrace_calls_open'/>
    <var-decl name='function_dstrace_calls_rewind' type-id='110c6648' mangled-name='function_dstrace_calls_rewind' visibility='default' elf-symbol-id='function_dstrace_calls_rewind'/>
    <var-decl name='function_dstrace_calls_set_last' type-id='786891ce' mangled-name='function_dstrace_calls_set_last' visibility='default' elf-symbol-id='function_dstrace_calls_set_last'/>
    <var-decl name='function_dstrace_calls_feed' type-id='afcf28e9' mangled-name='function_dstrace_calls_feed' visibility='default' elf-symbol-id='function_dstrace_calls_feed'/>
    <var-decl name='function_dstrace_calls_finish' type-id='4c46419a' mangled-name='function_dstrace_calls_finish' visibility='default' elf-symbol-id='function_dstrace_calls_finish'/>
    <var-decl name='function_dstrace_calls_stack' type-id='5c246010' mangled-name='function_dstrace_calls_stack' visibility='default' elf-symbol-id='function_dstrace_calls_stack'/>
    <var-decl name='function_dstrace_stack_frame' type-id='8ae8bed7' mangled-name='function_dstrace_stack_frame' visibility='default' elf-symbol-id='function_dstrace_stack_frame'/>
    <var-decl name='function_dstrace_calls_instruction' type-id='3d9d88d0' mangled-name='function_dstrace_calls_instruction' visibility='default' elf-symbol-id='function_dstrace_calls_instruction'/>
    <var-decl name='function_dstrace_calls_close' type-id='4c46419a' mangled-name='function_dstrace_calls_close' visibility='default' elf-symbol-id='function_dstrace_calls_close'/>
    <var-decl name='function_dstrace_process_view' type-id='3c5b20ed' mangled-name='function_dstrace_process_view' visibility='default' elf-symbol-id='function_dstrace_process_view'/>
    <var-decl name='function_dstrace_thread_name_at' type-id='d4ef03ce' mangled-name='function_dstrace_thread_name_at' visibility='default' elf-symbol-id='function_dstrace_thread_name_at'/>
    <var-decl name='function_dstrace_cursor_view' type-id='240ddefa' mangled-name='function_dstrace_cursor_view' visibility='default' elf-symbol-id='function_dstrace_cursor_view'/>
    <var-decl name='function_dstrace_cursor_last_address' type-id='2dba63f8' mangled-name='function_dstrace_cursor_last_address' visibility='default' elf-symbol-id='function_dstrace_cursor_last_address'/>
    <var-decl name='function_dstrace_space_mapping' type-id='67502529' mangled-name='function_dstrace_space_mapping' visibility='default' elf-symbol-id='function_dstrace_space_mapping'/>
    <var-decl name='function_dstrace_view_read' type-id='a82c38b7' mangled-name='function_dstrace_view_read' visibility='default' elf-symbol-id='function_dstrace_view_read'/>
    <var-decl name='function_dstrace_space_open_file' type-id='c319ff0d' mangled-name='function_dstrace_space_open_file' visibility='default' elf-symbol-id='function_dstrace_space_open_file'/>
    <var-decl name='function_dstrace_space_kept_sources' type-id='71a44d90' mangled-name='function_dstrace_space_kept_sources' visibility='default' elf-symbol-id='function_dstrace_space_kept_sources'/>
    <var-decl name='function_dstrace_get_machine' type-id='d36a3ec8' mangled-name='function_dstrace_get_machine' visibility='default' elf-symbol-id='function_dstrace_get_machine'/>
    <var-decl name='function_dstrace_get_backend' type-id='fe810766' mangled-name='function_dstrace_get_backend' visibility='default' elf-symbol-id='function_dstrace_get_backend'/>
    <var-decl name='function_dstrace_get_missing_hook' type-id='df42c3e1' mangled-name='function_dstrace_get_missing_hook' visibility='default' elf-symbol-id='function_dstrace_get_missing_hook'/>
    <var-decl name='function_dstrace_check_emulator' type-id='4a6d4f5a' mangled-name='function_dstrace_check_emulator' visibility='default' elf-symbol-id='function_dstrace_check_emulator'/>
    <var-decl name='function_dstrace_run_selftest' type-id='cd009a09' mangled-name='function_dstrace_run_selftest' visibility='default' elf-symbol-id='function_dstrace_run_selftest'/>
    <var-decl name='function_dstrace_diff_open' type-id='dab02f3e' mangled-name='function_dstrace_diff_open' visibility='default' elf-symbol-id='function_dstrace_diff_open'/>
    <var-decl name='function_dstrace_diff_object' type-id='1ef3561c' mangled-name='function_dstrace_diff_object' visibility='default' elf-symbol-id='function_dstrace_diff_object'/>
    <var-decl name='function_dstrace_diff_file' type-id='12f31145' mangled-name='function_dstrace_diff_file' visibility='default' elf-symbol-id='function_dstrace_diff_file'/>
    <var-decl name='function_dstrace_diff_pair' type-id='9def9353' mangled-name='function_dstrace_diff_pair' visibility='default' elf-symbol-id='function_dstrace_diff_pair'/>
    <var-decl name='function_dstrace_diff_close' type-id='074dd5ac' mangled-name='function_dstrace_diff_close' visibility='default' elf-symbol-id='function_dstrace_diff_close'/>
    <var-decl name='function_dstrace_edges_count' type-id='0c550608' mangled-name='function_dstrace_edges_count' visibility='default' elf-symbol-id='function_dstrace_edges_count'/>
    <var-decl name='function_dstrace_edges_list' type-id='70166fa9' mangled-name='function_dstrace_edges_list' visibility='default' elf-symbol-id='function_dstrace_edges_list'/>
    <var-decl name='function_dstrace_edges_close' type-id='a615b9b7' mangled-name='function_dstrace_edges_close' visibility='default' elf-symbol-id='function_dstrace_edges_close'/>
    <var-decl name='function_dstrace_feedback_open' type-id='92f09cf0' mangled-name='function_dstrace_feedback_open' visibility='default' elf-symbol-id='function_dstrace_feedback_open'/>
    <var-decl name='function_dstrace_feedback_start' type-id='d37f63ac' mangled-name='function_dstrace_feedback_start' visibility='default' elf-symbol-id='function_dstrace_feedback_start'/>
    <var-decl name='function_dstrace_feedback_stop' type-id='d37f63ac' mangled-name='function_dstrace_feedback_stop' visibility='default' elf-symbol-id='function_dstrace_feedback_stop'/>
    <var-decl name='function_dstrace_feedback_reset' type-id='68464ed4' mangled-name='function_dstrace_feedback_reset' visibility='default' elf-symbol-id='function_dstrace_feedback_reset'/>
    <var-decl name='function_dstrace_feedback_close' type-id='68464ed4' mangled-name='function_dstrace_feedback_close' visibility='default' elf-symbol-id='function_dstrace_feedback_close'/>
    <var-decl name='function_dstrace_writer_keep_files' type-id='d831e64c' mangled-name='function_dstrace_writer_keep_files' visibility='default' elf-symbol-id='function_dstrace_writer_keep_files'/>
    <var-decl name='function_dstrace_trace_set_sysroot' type-id='e7a0b90d' mangled-name='function_dstrace_trace_set_sysroot' visibility='default' elf-symbol-id='function_dstrace_trace_set_sysroot'/>
    <var-decl name='function_dstrace_trace_watch_files' type-id='725e88d3' mangled-name='function_dstrace_trace_watch_files' visibility='default' elf-symbol-id='function_dstrace_trace_watch_files'/>
    <var-decl name='function_dstrace_trace_archive' type-id='baf32722' mangled-name='function_dstrace_trace_archive' visibility='default' elf-symbol-id='function_dstrace_trace_archive'/>
    <var-decl name='function_dstrace_symbols_source' type-id='de5bffb0' mangled-name='function_dstrace_symbols_source' visibility='default' elf-symbol-id='function_dstrace_symbols_source'/>
    <var-decl name='function_dstrace_symbols_call_source' type-id='4446c925' mangled-name='function_dstrace_symbols_call_source' visibility='default' elf-symbol-id='function_dstrace_symbols_call_source'/>
    <var-decl name='function_dstrace_cache_visit' type-id='f3e15ebf' mangled-name='function_dstrace_cache_visit' visibility='default' elf-symbol-id='function_dstrace_cache_visit'/>
    <var-decl name='function_dstrace_parse_size' type-id='99cc2e08' mangled-name='function_dstrace_parse_size' visibility='default' elf-symbol-id='function_dstrace_parse_size'/>
    <var-decl name='function_dstrace_trace_moment' type-id='49c89a21' mangled-name='function_dstrace_trace_moment' visibility='default' elf-symbol-id='function_dstrace_trace_moment'/>
    <var-decl name='function_dstrace_moment_read' type-id='ee979b26' mangled-name='function_dstrace_moment_read' visibility='default' elf-symbol-id='function_dstrace_moment_read'/>
    <var-decl name='function_dstrace_writer_moment' type-id='2431344c' mangled-name='function_dstrace_writer_moment' visibility='default' elf-symbol-id='function_dstrace_writer_moment'/>
    <var-decl name='function_dstrace_profile_open' type-id='87144318' mangled-name='function_dstrace_profile_open' visibility='default' elf-symbol-id='function_dstrace_profile_open'/>
    <var-decl name='function_dstrace_profile_info' type-id='ebbe7b2d' mangled-name='function_dstrace_profile_info' visibility='default' elf-symbol-id='function_dstrace_profile_info'/>
    <var-decl name='function_dstrace_profile_cover' type-id='b0a2c620' mangled-name='function_dstrace_profile_cover' visibility='default' elf-symbol-id='function_dstrace_profile_cover'/>
    <var-decl name='function_dstrace_profile_close' type-id='2663b30e' mangled-name='function_dstrace_profile_close' visibility='default' elf-symbol-id='function_dstrace_profile_close'/>
    <var-decl name='function_ptrace_bts' type-id='f974a15f' mangled-name='function_ptrace_bts' visibility='default' elf-symbol-id='function_ptrace_bts'/>
    <var-decl name='function_ptrace_bts_reap' type-id='953b12f8' mangled-name='function_ptrace_bts_reap' visibility='default' elf-symbol-id='function_ptrace_bts_reap'/>
    <var-decl name='function_dstrace_recorder_open' type-id='d32282c6' mangled-name='function_dstrace_recorder_open' visibility='default' elf-symbol-id='function_dstrace_recorder_open'/>
    <var-decl name='function_dstrace_recorder_close' type-id='4fc7087b' mangled-name='function_dstrace_recorder_close' visibility='default' elf-symbol-id='function_dstrace_recorder_close'/>
    <var-decl name='function_dstrace_recorder_describe' type-id='107832b7' mangled-name='function_dstrace_recorder_describe' visibility='default' elf-symbol-id='function_dstrace_recorder_describe'/>
    <var-decl name='function_dstrace_recorder_launch' type-id='4b2987fb' mangled-name='function_dstrace_recorder_launch' visibility='default' elf-symbol-id='function_dstrace_recorder_launch'/>
    <var-decl name='function_dstrace_recorder_attach' type-id='2fc182e2' mangled-name='function_dstrace_recorder_attach' visibility='default' elf-symbol-id='function_dstrace_recorder_attach'/>
    <var-decl name='function_dstrace_recorder_attach_self' type-id='36f8322f' mangled-name='function_dstrace_recorder_attach_self' visibility='default' elf-symbol-id='function_dstrace_recorder_attach_self'/>
    <var-decl name='function_dstrace_recorder_attach_cpus' type-id='dfc532b5' mangled-name='function_dstrace_recorder_attach_cpus' visibility='default' elf-symbol-id='function_dstrace_recorder_attach_cpus'/>
    <var-decl name='function_dstrace_recorder_add_tracee' type-id='ef42cb4c' mangled-name='function_dstrace_recorder_add_tracee' visibility='default' elf-symbol-id='function_dstrace_recorder_add_tracee'/>
    <var-decl name='function_dstrace_recorder_snapshot' type-id='fa4bdffc' mangled-name='function_dstrace_recorder_snapshot' visibility='default' elf-symbol-id='function_dstrace_recorder_snapshot'/>
    <var-decl name='function_dstrace_recorder_fd' type-id='a4c7c243' mangled-name='function_dstrace_recorder_fd' visibility='default' elf-symbol-id='function_dstrace_recorder_fd'/>
    <var-decl name='function_dstrace_recorder_pump' type-id='36f8322f' mangled-name='function_dstrace_recorder_pump' visibility='default' elf-symbol-id='function_dstrace_recorder_pump'/>
    <var-decl name='function_dstrace_recorder_look' type-id='36f8322f' mangled-name='function_dstrace_recorder_look' visibility='default' elf-symbol-id='function_dstrace_recorder_look'/>
    <var-decl name='function_dstrace_recorder_finish' type-id='36f8322f' mangled-name='function_dstrace_recorder_finish' visibility='default' elf-symbol-id='function_dstrace_recorder_finish'/>
    <var-decl name='function_dstrace_recorder_status' type-id='a813ce37' mangled-name='function_dstrace_recorder_status' visibility='default' elf-symbol-id='function_dstrace_recorder_status'/>
    <var-decl name='function_dstrace_symbols_open' type-id='7dce298f' mangled-name='function_dstrace_symbols_open' visibility='default' elf-symbol-id='function_dstrace_symbols_open'/>
    <var-decl name='function_dstrace_symbols_find' type-id='99822233' mangled-name='function_dstrace_symbols_find' visibility='default' elf-symbol-id='function_dstrace_symbols_find'/>
    <var-decl name='function_dstrace_symbols_find_data' type-id='99822233' mangled-name='function_dstrace_symbols_find_data' visibility='default' elf-symbol-id='function_dstrace_symbols_find_data'/>
    <var-decl name='function_dstrace_symbols_inlined' type-id='51a5f20a' mangled-name='function_dstrace_symbols_inlined' visibility='default' elf-symbol-id='function_dstrace_symbols_inlined'/>
    <var-decl name='function_dstrace_symbols_statement' type-id='e0c5919e' mangled-name='function_dstrace_symbols_statement' visibility='default' elf-symbol-id='function_dstrace_symbols_statement'/>
    <var-decl name='function_dstrace_symbols_inlined_after' type-id='47ece682' mangled-name='function_dstrace_symbols_inlined_after' visibility='default' elf-symbol-id='function_dstrace_symbols_inlined_after'/>
    <var-decl name='function_dstrace_symbols_close' type-id='f4ee1176' mangled-name='function_dstrace_symbols_close' visibility='default' elf-symbol-id='function_dstrace_symbols_close'/>
    <var-decl name='function_dstrace_trace_open' type-id='74d02939' mangled-name='function_dstrace_trace_open' visibility='default' elf-symbol-id='function_dstrace_trace_open'/>
    <var-decl name='function_dstrace_trace_open_samples' type-id='74d02939' mangled-name='function_dstrace_trace_open_samples' visibility='default' elf-symbol-id='function_dstrace_trace_open_samples'/>
    <var-decl name='function_dstrace_trace_open_fd' type-id='6b1ab8d4' mangled-name='function_dstrace_trace_open_fd' visibility='default' elf-symbol-id='function_dstrace_trace_open_fd'/>
    <var-decl name='function_dstrace_trace_open_raw_pt' type-id='dc6166c4' mangled-name='function_dstrace_trace_open_raw_pt' visibility='default' elf-symbol-id='function_dstrace_trace_open_raw_pt'/>
    <var-decl name='function_dstrace_trace_close' type-id='ffb6427a' mangled-name='function_dstrace_trace_close' visibility='default' elf-symbol-id='function_dstrace_trace_close'/>
    <var-decl name='function_dstrace_trace_check' type-id='337f221d' mangled-name='function_dstrace_trace_check' visibility='default' elf-symbol-id='function_dstrace_trace_check'/>
    <var-decl name='function_dstrace_trace_info' type-id='f1471f25' mangled-name='function_dstrace_trace_info' visibility='default' elf-symbol-id='function_dstrace_trace_info'/>
    <var-decl name='function_dstrace_trace_set_decoding' type-id='2a7a184f' mangled-name='function_dstrace_trace_set_decoding' visibility='default' elf-symbol-id='function_dstrace_trace_set_decoding'/>
    <var-decl name='function_dstrace_trace_thread' type-id='a3703e21' mangled-name='function_dstrace_trace_thread' visibility='default' elf-symbol-id='function_dstrace_trace_thread'/>
    <var-decl name='function_dstrace_trace_count_packets' type-id='9cb8306a' mangled-name='function_dstrace_trace_count_packets' visibility='default' elf-symbol-id='function_dstrace_trace_count_packets'/>
    <var-decl name='function_dstrace_cursor_open' type-id='fd824600' mangled-name='function_dstrace_cursor_open' visibility='default' elf-symbol-id='function_dstrace_cursor_open'/>
    <var-decl name='function_dstrace_cursor_next' type-id='f286a0f6' mangled-name='function_dstrace_cursor_next' visibility='default' elf-symbol-id='function_dstrace_cursor_next'/>
    <var-decl name='function_dstrace_cursor_progress' type-id='84589cf9' mangled-name='function_dstrace_cursor_progress' visibility='default' elf-symbol-id='function_dstrace_cursor_progress'/>
    <var-decl name='function_dstrace_cursor_close' type-id='d74ab23f' mangled-name='function_dstrace_cursor_close' visibility='default' elf-symbol-id='function_dstrace_cursor_close'/>
    <var-decl name='function_dstrace_real_stack_open' type-id='8f5e58ba' mangled-name='function_dstrace_real_stack_open' visibility='default' elf-symbol-id='function_dstrace_real_stack_open'/>
    <var-decl name='function_dstrace_real_stack_close' type-id='c4c25298' mangled-name='function_dstrace_real_stack_close' visibility='default' elf-symbol-id='function_dstrace_real_stack_close'/>
    <var-decl name='function_dstrace_writer_open' type-id='2212b80b' mangled-name='function_dstrace_writer_open' visibility='default' elf-symbol-id='function_dstrace_writer_open'/>
    <var-decl name='function_dstrace_writer_open_fd' type-id='f53faa23' mangled-name='function_dstrace_writer_open_fd' visibility='default' elf-symbol-id='function_dstrace_writer_open_fd'/>
    <var-decl name='function_dstrace_writer_commit' type-id='d831e64c' mangled-name='function_dstrace_writer_commit' visibility='default' elf-symbol-id='function_dstrace_writer_commit'/>
    <var-decl name='function_dstrace_writer_flush' type-id='d831e64c' mangled-name='function_dstrace_writer_flush' visibility='default' elf-symbol-id='function_dstrace_writer_flush'/>
    <var-decl name='function_dstrace_writer_status' type-id='5a2cc39c' mangled-name='function_dstrace_writer_status' visibility='default' elf-symbol-id='function_dstrace_writer_status'/>
    <var-decl name='function_dstrace_writer_finish' type-id='d831e64c' mangled-name='function_dstrace_writer_finish' visibility='default' elf-symbol-id='function_dstrace_writer_finish'/>
    <var-decl name='function_dstrace_writer_close' type-id='d831e64c' mangled-name='function_dstrace_writer_close' visibility='default' elf-symbol-id='function_dstrace_writer_close'/>
    <var-decl name='function_dstrace_writer_comm' type-id='785d2dab' mangled-name='function_dstrace_writer_comm' visibility='default' elf-symbol-id='function_dstrace_writer_comm'/>
    <var-decl name='function_dstrace_writer_fork' type-id='02f04948' mangled-name='function_dstrace_writer_fork' visibility='default' elf-symbol-id='function_dstrace_writer_fork'/>
    <var-decl name='function_dstrace_writer_exit' type-id='2688d53e' mangled-name='function_dstrace_writer_exit' visibility='default' elf-symbol-id='function_dstrace_writer_exit'/>
    <var-decl name='function_dstrace_writer_mmap' type-id='581a25ec' mangled-name='function_dstrace_writer_mmap' visibility='default' elf-symbol-id='function_dstrace_writer_mmap'/>
    <var-decl name='function_dstrace_writer_code' type-id='02fc09ba' mangled-name='function_dstrace_writer_code' visibility='default' elf-symbol-id='function_dstrace_writer_code'/>
    <var-decl name='function_dstrace_writer_kernel_symbols' type-id='ec31ba61' mangled-name='function_dstrace_writer_kernel_symbols' visibility='default' elf-symbol-id='function_dstrace_writer_kernel_symbols'/>
    <var-decl name='function_dstrace_writer_data' type-id='3f054210' mangled-name='function_dstrace_writer_data' visibility='default' elf-symbol-id='function_dstrace_writer_data'/>
    <var-decl name='function_dstrace_writer_switch' type-id='9a848b8f' mangled-name='function_dstrace_writer_switch' visibility='default' elf-symbol-id='function_dstrace_writer_switch'/>
    <var-decl name='function_dstrace_writer_gap' type-id='56916163' mangled-name='function_dstrace_writer_gap' visibility='default' elf-symbol-id='function_dstrace_writer_gap'/>
    <var-decl name='function_dstrace_writer_overwritten' type-id='88b3d4ac' mangled-name='function_dstrace_writer_overwritten' visibility='default' elf-symbol-id='function_dstrace_writer_overwritten'/>
    <var-decl name='macros' type-id='2eb02025' mangled-name='macros' visibility='default' elf-symbol-id='macros'/>
    <function-type size-in-bits='64' id='7824737e'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='129ab1a5'>
      <parameter type-id='1cf1eadb'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='a513ce2a'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='fe35b389'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8ff09313'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='403dbc71'>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='8885b9e2'>
      <parameter type-id='644e9982'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='3c7115cc'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='e0ad5a67'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='6d28eba0'>
      <parameter type-id='80c29d9c'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='b0c31064'>
      <parameter type-id='84e0b7ca'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='f7d69db5'>
      <parameter type-id='4b10b8ab'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='a7c1b5d9'>
      <parameter type-id='644e9982'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='c47b160f'/>
    </function-type>
    <function-type size-in-bits='64' id='7eedfb7f'>
      <parameter type-id='644e9982'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='08248bbd'/>
    </function-type>
    <function-type size-in-bits='64' id='f497e855'>
      <parameter type-id='feef6f5b'/>
      <parameter type-id='78c01427'/>
      <return type-id='7e0057a8'/>
    </function-type>
    <function-type size-in-bits='64' id='7f15703b'>
      <parameter type-id='d3693919'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b6c91b42'/>
    </function-type>
    <function-type size-in-bits='64' id='27c1131e'>
      <parameter type-id='ba6e511f'/>
      <parameter type-id='1cf1eadb'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='490cc3ad'/>
    </function-type>
    <function-type size-in-bits='64' id='b2d74273'>
      <parameter type-id='4b10b8ab'/>
      <return type-id='45392ed4'/>
    </function-type>
    <function-type size-in-bits='64' id='d3fe2127'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='1cf1eadb'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='326b8b5e'/>
    </function-type>
    <function-type size-in-bits='64' id='1af0ba33'>
      <parameter type-id='80c29d9c'/>
      <return type-id='7140735d'/>
    </function-type>
    <function-type size-in-bits='64' id='fb7f79ed'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b2699667'/>
    </function-type>
    <function-type size-in-bits='64' id='f62e4009'>
      <parameter type-id='3e22f446'/>
      <return type-id='62a83acd'/>
    </function-type>
    <function-type size-in-bits='64' id='30d30beb'>
      <parameter type-id='574ce019'/>
      <return type-id='22d50cd2'/>
    </function-type>
    <function-type size-in-bits='64' id='72f9ad96'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='326b8b5e'/>
      <return type-id='792e2018'/>
    </function-type>
    <function-type size-in-bits='64' id='32f52921'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='326b8b5e'/>
      <parameter type-id='c9cae0cc'/>
      <return type-id='792e2018'/>
    </function-type>
    <function-type size-in-bits='64' id='ab1a7f6e'>
      <parameter type-id='5dc5d042'/>
      <parameter type-id='f4d7daee'/>
      <return type-id='d3693919'/>
    </function-type>
    <function-type size-in-bits='64' id='7d945405'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='e0ad5a67'/>
    </function-type>
    <function-type size-in-bits='64' id='42819261'>
      <parameter type-id='308aecaa'/>
      <return type-id='4dde01c9'/>
    </function-type>
    <function-type size-in-bits='64' id='8513d7aa'>
      <parameter type-id='a4478be5'/>
      <return type-id='d504bb1f'/>
    </function-type>
    <function-type size-in-bits='64' id='ad21464d'>
      <parameter type-id='789ae1fd'/>
      <return type-id='a0eb0f08'/>
    </function-type>
    <function-type size-in-bits='64' id='4cec27d2'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='4f4d924a'/>
      <parameter type-id='89f5b87f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5188a627'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f383751d'/>
      <parameter type-id='6ba116dd'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='ec58f925'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='89f5b87f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='0f70ac6c'>
      <parameter type-id='427b9324'/>
      <parameter type-id='427b9324'/>
      <parameter type-id='4cdbeaf1'/>
      <parameter type-id='51d3f759'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='ea03de66'>
      <parameter type-id='84993de1'/>
      <parameter type-id='139e3a59'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='6ca1fc7f'>
      <parameter type-id='574ce019'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='213fc1e4'>
      <parameter type-id='ad068232'/>
      <parameter type-id='e7befcf8'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='666ddfc9'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='1cf1eadb'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='82705f50'/>
      <parameter type-id='f72ba8aa'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='24fb461b'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='af5552b9'/>
      <parameter type-id='af452943'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='76d35f39'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='be3e009b'>
      <parameter type-id='065d7fc0'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='4dc8f4be'>
      <parameter type-id='ba6e511f'/>
      <parameter type-id='30c52053'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='6ea10465'>
      <parameter type-id='ba6e511f'/>
      <parameter type-id='f4d7daee'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='feeef1a4'>
      <parameter type-id='ba6e511f'/>
      <parameter type-id='e0ad5a67'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='7cbabd14'>
      <parameter type-id='f75f81fe'/>
      <parameter type-id='33cd628c'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='ecccd3e8'>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='0289a9d2'>
      <parameter type-id='e388f7c9'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c0f5c956'>
      <parameter type-id='636e4e73'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='4759ae56'>
      <parameter type-id='57c8b52f'/>
      <parameter type-id='59603535'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5946ce31'>
      <parameter type-id='8af50a02'/>
      <parameter type-id='6d60f45d'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='a4478be5'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d1bc060f'>
      <parameter type-id='8af50a02'/>
      <parameter type-id='4c3cd36d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3993ac1b'>
      <parameter type-id='8af50a02'/>
      <parameter type-id='a4478be5'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='8ddfba02'>
      <parameter type-id='8af50a02'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d1aa3022'>
      <parameter type-id='8af50a02'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='89f5b87f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='a2f64248'>
      <parameter type-id='8af50a02'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='a4478be5'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='17e74f1d'>
      <parameter type-id='9b3acb52'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b27bd938'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='326b8b5e'/>
      <parameter type-id='90600a12'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='8bc2ac84'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='326b8b5e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d34c879c'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='8c654400'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='326b8b5e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='90600a12'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='47068c76'>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='b0a9d66f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f2b4eaf9'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3984418e'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='39ddd23e'/>
      <parameter type-id='3f5960bc'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c1ac5493'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='2f450778'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b3f13df6'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='57e230b0'/>
      <parameter type-id='d12e4dd4'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='13722ea7'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='61e20018'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5655fc26'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='f4eb516d'/>
      <parameter type-id='35f4f6df'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c3dde740'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='81a9c7bb'/>
      <parameter type-id='b2699667'/>
      <parameter type-id='6b2d1089'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='8874f6c0'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='d3199776'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='bd8c12d8'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='b06bf047'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='51af9275'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='4f59ad07'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='6e8122da'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='b2699667'/>
      <parameter type-id='9d1c778b'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='2c41a7ba'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='6fc00a7d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3dcc05cc'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='a265c8ff'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='80c29d9c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='547353bb'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='84e0b7ca'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='032df1ae'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='445c40b2'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='50232198'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='0e053216'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='c1906759'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='42c4efda'>
      <parameter type-id='a4478be5'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3fb4af6c'>
      <parameter type-id='4b10b8ab'/>
      <parameter type-id='95098eaf'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f4f7bd62'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='89f5b87f'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5d4b7a57'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='f383751d'/>
      <parameter type-id='6ba116dd'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='ff10d2db'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='587f89d2'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5f'/>
    </function-type>
    <function-type size-in-bits='64' id='564397cd'>
      <parameter type-id='f0981eec'/>
      <parameter type-id='8fa798da'/>
      <parameter type-id='b9915d2a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b55c1f6e'>
      <parameter type-id='789ae1fd'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='d2c53de4'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='b2699667'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='a28adffb'>
      <parameter type-id='852c70cf'/>
      <parameter type-id='b6662608'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='b59d7dce'/>
    </function-type>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='8724b6b0'>
      <parameter type-id='789ae1fd'/>
      <parameter type-id='8ff09313'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='9545383b'>
      <parameter type-id='574ce019'/>
      <parameter type-id='45caf716'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0de74826'>
      <parameter type-id='308aecaa'/>
      <parameter type-id='1cf1eadb'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='2489df36'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fa77f378'>
      <parameter type-id='ba6e511f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fe8bcc8b'>
      <parameter type-id='f75f81fe'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='b79dbb22'>
      <parameter type-id='004666c9'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c367e3fb'>
      <parameter type-id='44e56f76'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2e853452'>
      <parameter type-id='e388f7c9'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='5c2bc0f4'>
      <parameter type-id='57c8b52f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e7b2dd3e'>
      <parameter type-id='4d2966d9'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0eab5b0f'>
      <parameter type-id='8af50a02'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='5ac2ef44'>
      <parameter type-id='81a9c7bb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='4f7ef618'>
      <parameter type-id='852c70cf'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fda39aa9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='31c05bf4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='b82c546b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='af723701'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='ebc8ee2e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d68a3f0c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='76e88491'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a0a57bf8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='789ae1fd'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d194c974'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='bf924261'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='b9bcbc49'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f4d7daee'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e159282d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d3693919'/>
      <parameter type-id='b6c91b42'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='9cc9711d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d3693919'/>
      <parameter type-id='b6c91b42'/>
      <parameter type-id='4e03c4eb'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
