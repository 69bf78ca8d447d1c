<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='macros' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_bts_record' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_code_kind' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_control_page' size='320' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_end_reason' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_event' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_gap_reason' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_in_reason' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_attach' size='192' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_code' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_file' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_info' size='376' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_look' size='320' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_missing_hook' size='200' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_next' size='224' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_place' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_range' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_selftest' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_status' size='152' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ioc_triggers' size='224' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_begin' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_clock' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_fatal' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_fork' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_header' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_map' size='80' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_moment' size='304' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_name' size='56' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_reason' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_stack' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_log_type' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_look_step' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_occasion' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_out_reason' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_pt_cap' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_pt_caps' size='20' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_region' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_ring_state' size='128' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_unit' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_dstrace_unit_state' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='probe.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='3f1a6b60' size-in-bits='416' id='d92085bf'>
      <subrange length='13' type-id='f0981eeb' id='487fded1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='3f1a6b60' size-in-bits='160' id='83a5454e'>
      <subrange length='5' type-id='f0981eeb' id='53010e10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='3f1a6b60' size-in-bits='256' id='7f84eb57'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='d3130597' size-in-bits='1152' id='32277d47'>
      <subrange length='18' type-id='f0981eeb' id='489127f2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='d3130597' size-in-bits='320' id='ca7e187b'>
      <subrange length='5' type-id='f0981eeb' id='53010e10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='d3130597' size-in-bits='384' id='8a846f80'>
      <subrange length='6' type-id='f0981eeb' id='52fa524b'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='d3130597' size-in-bits='448' id='8e823735'>
      <subrange length='7' type-id='f0981eeb' id='16fc326e'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='8f048e17' size-in-bits='160' id='26fb03b8'>
      <subrange length='20' type-id='f0981eeb' id='fdca39cf'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='8f048e17' size-in-bits='infinite' id='167619f6'>
      <subrange length='infinite' type-id='f0981eeb' id='031f2035'/>
    </array-type-def>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1024' id='e3204322'>
      <subrange length='128' type-id='f0981eeb' id='1eb1687a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='128' id='ac1fa8c0'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1536' id='7577a471'>
      <subrange length='192' type-id='f0981eeb' id='3fea28a9'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='256' id='16dc656a'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eeb' id='b10be967'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='infinite' id='e84913bd'>
      <subrange length='infinite' type-id='f0981eeb' id='031f2035'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='3859b6af' size-in-bits='1024' id='8901f2bb'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='08238f59' size-in-bits='768' id='c8ae4779'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <enum-decl name='dstrace_code_kind' id='dfb9504d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_CODE_NONE' value='0'/>
      <enumerator name='DSTRACE_CODE_COPY' value='1'/>
      <enumerator name='DSTRACE_CODE_DOUBT' value='2'/>
      <enumerator name='DSTRACE_CODE_GONE' value='3'/>
      <enumerator name='DSTRACE_CODE_LOST' value='4'/>
      <enumerator name='DSTRACE_CODE_LOADED' value='5'/>
      <enumerator name='DSTRACE_CODE_NAMED' value='6'/>
      <enumerator name='DSTRACE_CODE_RETIRED' value='7'/>
    </enum-decl>
    <enum-decl name='dstrace_end_reason' id='406220e9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_END_REQUESTED' value='0'/>
      <enumerator name='DSTRACE_END_EXITED' value='1'/>
      <enumerator name='DSTRACE_END_PRIVILEGED' value='2'/>
      <enumerator name='DSTRACE_END_DETACHED' value='3'/>
      <enumerator name='DSTRACE_END_UNTRACEABLE' value='64'/>
    </enum-decl>
    <enum-decl name='dstrace_event' id='158cd0a9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_EVENT_INSTRUCTIONS' value='0'/>
      <enumerator name='DSTRACE_EVENT_BRANCHES' value='1'/>
      <enumerator name='DSTRACE_EVENT_LOADS' value='2'/>
      <enumerator name='DSTRACE_EVENT_STORES' value='3'/>
      <enumerator name='DSTRACE_NR_EVENTS' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_gap_reason' id='d2b6d032'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_GAP_OVERFLOW' value='0'/>
      <enumerator name='DSTRACE_GAP_RING_FULL' value='1'/>
      <enumerator name='DSTRACE_GAP_BUSY' value='2'/>
      <enumerator name='DSTRACE_GAP_OFFLINE' value='3'/>
      <enumerator name='DSTRACE_GAP_LOG_FULL' value='4'/>
      <enumerator name='DSTRACE_GAP_SWITCHES' value='5'/>
      <enumerator name='DSTRACE_GAP_STOPPED' value='6'/>
      <enumerator name='DSTRACE_GAP_ERROR' value='7'/>
      <enumerator name='DSTRACE_GAP_THROTTLED' value='8'/>
      <enumerator name='DSTRACE_GAP_MULTIPLEXED' value='9'/>
      <enumerator name='DSTRACE_GAP_STARTED' value='10'/>
    </enum-decl>
    <enum-decl name='dstrace_in_reason' id='f7d540c9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_IN_STARTED' value='0'/>
      <enumerator name='DSTRACE_IN_NEW' value='1'/>
      <enumerator name='DSTRACE_IN_WOKEN' value='2'/>
      <enumerator name='DSTRACE_IN_RESUMED' value='3'/>
      <enumerator name='DSTRACE_IN_SCHEDULED' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_log_type' id='62b57d54'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_LOG_BEGIN' value='1'/>
      <enumerator name='DSTRACE_LOG_END' value='2'/>
      <enumerator name='DSTRACE_LOG_SWITCH_IN' value='3'/>
      <enumerator name='DSTRACE_LOG_SWITCH_OUT' value='4'/>
      <enumerator name='DSTRACE_LOG_GAP' value='5'/>
      <enumerator name='DSTRACE_LOG_MAP' value='6'/>
      <enumerator name='DSTRACE_LOG_EXEC' value='7'/>
      <enumerator name='DSTRACE_LOG_RENAME' value='8'/>
      <enumerator name='DSTRACE_LOG_FORK' value='9'/>
      <enumerator name='DSTRACE_LOG_EXIT' value='10'/>
      <enumerator name='DSTRACE_LOG_FATAL' value='11'/>
      <enumerator name='DSTRACE_LOG_MARK' value='12'/>
      <enumerator name='DSTRACE_LOG_STACK' value='13'/>
      <enumerator name='DSTRACE_LOG_MOMENT' value='14'/>
      <enumerator name='DSTRACE_LOG_REACHED' value='15'/>
    </enum-decl>
    <enum-decl name='dstrace_look_step' id='6f84e25f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_LOOK_PEEK' value='0'/>
      <enumerator name='DSTRACE_LOOK_ASK' value='1'/>
      <enumerator name='DSTRACE_LOOK_WITHDRAW' value='2'/>
    </enum-decl>
    <enum-decl name='dstrace_occasion' id='cfb59b08'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_AT_FAULT' value='1'/>
      <enumerator name='DSTRACE_AT_FATAL' value='2'/>
      <enumerator name='DSTRACE_AT_LOOK' value='3'/>
      <enumerator name='DSTRACE_AT_STOP' value='4'/>
      <enumerator name='DSTRACE_AT_EXIT' value='5'/>
    </enum-decl>
    <enum-decl name='dstrace_out_reason' id='3c7f8232'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_OUT_BLOCKED' value='0'/>
      <enumerator name='DSTRACE_OUT_PREEMPTED' value='1'/>
      <enumerator name='DSTRACE_OUT_PAGE_FAULT' value='2'/>
      <enumerator name='DSTRACE_OUT_PAUSED' value='3'/>
      <enumerator name='DSTRACE_OUT_EXITED' value='4'/>
    </enum-decl>
    <enum-decl name='dstrace_pt_cap' id='2a61f488'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_PT_CAP_MAX_SUBLEAF' value='0'/>
      <enumerator name='DSTRACE_PT_CAP_CR3_FILTERING' value='1'/>
      <enumerator name='DSTRACE_PT_CAP_PSB_CYC' value='2'/>
      <enumerator name='DSTRACE_PT_CAP_IP_FILTERING' value='3'/>
      <enumerator name='DSTRACE_PT_CAP_MTC' value='4'/>
      <enumerator name='DSTRACE_PT_CAP_PTWRITE' value='5'/>
      <enumerator name='DSTRACE_PT_CAP_POWER_EVENT_TRACE' value='6'/>
      <enumerator name='DSTRACE_PT_CAP_EVENT_TRACE' value='7'/>
      <enumerator name='DSTRACE_PT_CAP_TNT_DISABLE' value='8'/>
      <enumerator name='DSTRACE_PT_CAP_TOPA_OUTPUT' value='9'/>
      <enumerator name='DSTRACE_PT_CAP_TOPA_MULTIPLE_ENTRIES' value='10'/>
      <enumerator name='DSTRACE_PT_CAP_SINGLE_RANGE_OUTPUT' value='11'/>
      <enumerator name='DSTRACE_PT_CAP_OUTPUT_SUBSYS' value='12'/>
      <enumerator name='DSTRACE_PT_CAP_PAYLOADS_LIP' value='13'/>
      <enumerator name='DSTRACE_PT_CAP_NUM_ADDRESS_RANGES' value='14'/>
      <enumerator name='DSTRACE_PT_CAP_MTC_PERIODS' value='15'/>
      <enumerator name='DSTRACE_PT_CAP_CYCLE_THRESHOLDS' value='16'/>
      <enumerator name='DSTRACE_PT_CAP_PSB_PERIODS' value='17'/>
      <enumerator name='DSTRACE_NR_PT_CAPS' value='18'/>
    </enum-decl>
    <enum-decl name='dstrace_region' id='f8d61973'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_REGION_CONTROL' value='0'/>
      <enumerator name='DSTRACE_REGION_DATA' value='1'/>
      <enumerator name='DSTRACE_REGION_LOG' value='2'/>
    </enum-decl>
    <enum-decl name='dstrace_unit' id='90fcd1d1'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_UNIT_NONE' value='0'/>
      <enumerator name='DSTRACE_UNIT_BTS' value='1'/>
      <enumerator name='DSTRACE_UNIT_PT' value='2'/>
      <enumerator name='DSTRACE_UNIT_PEBS' value='3'/>
    </enum-decl>
    <enum-decl name='dstrace_unit_state' id='24d572bf'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSTRACE_STATE_ABSENT' value='0'/>
      <enumerator name='DSTRACE_STATE_UNTESTED' value='1'/>
      <enumerator name='DSTRACE_STATE_READY' value='2'/>
      <enumerator name='DSTRACE_STATE_FAILED' value='3'/>
    </enum-decl>
    <enum-decl name='macros' id='2eb02025'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='value_DSTRACE_TEXT_SIZE' value='192'/>
      <enumerator name='value_DSTRACE_MAX_TRACERS' value='8192'/>
      <enumerator name='value_DSTRACE_MAX_TRACERS_OF_TARGET' value='64'/>
      <enumerator name='value_DSTRACE_MIN_RING_SIZE' value='8192'/>
      <enumerator name='value_DSTRACE_MAX_RING_SIZE' value='1073741824'/>
      <enumerator name='value_DSTRACE_MIN_PERIOD_US' value='1000'/>
      <enumerator name='value_DSTRACE_PT_CYC' value='2'/>
      <enumerator name='value_DSTRACE_PT_FUP_ON_PTW' value='32'/>
      <enumerator name='value_DSTRACE_PT_MTC' value='512'/>
      <enumerator name='value_DSTRACE_PT_TSC' value='1024'/>
      <enumerator name='value_DSTRACE_PT_NORETCOMP' value='2048'/>
      <enumerator name='value_DSTRACE_PT_PTW' value='4096'/>
      <enumerator name='value_DSTRACE_PT_MTC_PERIOD' value='16384'/>
      <enumerator name='value_DSTRACE_PT_CYC_THRESH' value='524288'/>
      <enumerator name='value_DSTRACE_PT_PSB_PERIOD' value='16777216'/>
      <enumerator name='value_DSTRACE_MIN_PT_RING_SIZE' value='16384'/>
      <enumerator name='value_DSTRACE_MAX_CHUNK_ORDER' value='8'/>
      <enumerator name='value_DSTRACE_MIN_SAMPLE_PERIOD' value='32'/>
      <enumerator name='value_DSTRACE_MAX_SAMPLE_PERIOD' value='2147483647'/>
      <enumerator name='value_DSTRACE_INFO_PTI' value='1'/>
      <enumerator name='value_DSTRACE_INFO_PAUSE_BY_SIGNAL' value='2'/>
      <enumerator name='value_DSTRACE_INFO_PEBS_TRAP' value='4'/>
      <enumerator name='value_DSTRACE_INFO_PEBS_LATENCY' value='8'/>
      <enumerator name='value_DSTRACE_INFO_OBSTRUCTED' value='16'/>
      <enumerator name='value_DSTRACE_F_USER' value='1'/>
      <enumerator name='value_DSTRACE_F_KERNEL' value='2'/>
      <enumerator name='value_DSTRACE_F_SWITCHES' value='4'/>
      <enumerator name='value_DSTRACE_F_START_ON_EXEC' value='8'/>
      <enumerator name='value_DSTRACE_F_OVERWRITE_DATA' value='16'/>
      <enumerator name='value_DSTRACE_F_OVERWRITE_LOG' value='32'/>
      <enumerator name='value_DSTRACE_F_LOSSLESS' value='64'/>
      <enumerator name='value_DSTRACE_F_FOLLOW' value='128'/>
      <enumerator name='value_DSTRACE_F_WHILE_PTRACED' value='256'/>
      <enumerator name='value_DSTRACE_F_START' value='512'/>
      <enumerator name='value_DSTRACE_F_SAVE_CODE' value='1024'/>
      <enumerator name='value_DSTRACE_F_DATA_MAPS' value='2048'/>
      <enumerator name='value_DSTRACE_F_FILES' value='4096'/>
      <enumerator name='value_DSTRACE_F_KERNEL_CODE' value='8192'/>
      <enumerator name='value_DSTRACE_F_MOMENTS' value='16384'/>
      <enumerator name='value_DSTRACE_MAX_RANGES' value='4'/>
      <enumerator name='value_DSTRACE_RANGE_STOP' value='1'/>
      <enumerator name='value_DSTRACE_RANGE_IN_FILE' value='2'/>
      <enumerator name='value_DSTRACE_TRIGGER_START' value='0'/>
      <enumerator name='value_DSTRACE_MAX_TRIGGERS' value='5'/>
      <enumerator name='value_DSTRACE_MAX_PLACES' value='4'/>
      <enumerator name='value_DSTRACE_STATUS_STARTED' value='1'/>
      <enumerator name='value_DSTRACE_STATUS_WRAPPED' value='2'/>
      <enumerator name='value_DSTRACE_STATUS_STOPPED' value='4'/>
      <enumerator name='value_DSTRACE_STATUS_ERROR' value='8'/>
      <enumerator name='value_DSTRACE_MAX_CODE_NAME' value='512'/>
      <enumerator name='value_DSTRACE_IOC_MAGIC' value='213'/>
      <enumerator name='value_DSTRACE_IOC_INFO' value='54528'/>
      <enumerator name='value_DSTRACE_IOC_SELFTEST' value='54529'/>
      <enumerator name='value_DSTRACE_IOC_ATTACH' value='54530'/>
      <enumerator name='value_DSTRACE_IOC_NEXT' value='54531'/>
      <enumerator name='value_DSTRACE_IOC_STATUS' value='54538'/>
      <enumerator name='value_DSTRACE_IOC_CODE' value='54539'/>
      <enumerator name='value_DSTRACE_IOC_MISSING_HOOK' value='54540'/>
      <enumerator name='value_DSTRACE_IOC_FILE' value='54541'/>
      <enumerator name='value_DSTRACE_IOC_LOOK' value='54542'/>
      <enumerator name='value_DSTRACE_IOC_TRIGGERS' value='54543'/>
      <enumerator name='value_DSTRACE_ALL' value='0'/>
      <enumerator name='value_DSTRACE_IOC_START' value='54532'/>
      <enumerator name='value_DSTRACE_IOC_STOP' value='54533'/>
      <enumerator name='value_DSTRACE_IOC_FLUSH' value='54534'/>
      <enumerator name='value_DSTRACE_IOC_WAKE' value='54535'/>
      <enumerator name='value_DSTRACE_IOC_END' value='54536'/>
      <enumerator name='value_DSTRACE_IOC_RELEASE' value='54537'/>
      <enumerator name='value_DSTRACE_REGION_BITS' value='2'/>
      <enumerator name='value_DSTRACE_MMAP_OFFSET' value='20480'/>
      <enumerator name='value_DSTRACE_MAX_HANDLED_LOOKS' value='16'/>
      <enumerator name='value_DSTRACE_MOMENT_F_32_BIT' value='1'/>
      <enumerator name='value_DSTRACE_MOMENT_F_READABLE' value='2'/>
      <enumerator name='value_DSTRACE_MOMENT_F_UNREADABLE' value='4'/>
      <enumerator name='value_DSTRACE_MOMENT_F_STACK' value='8'/>
      <enumerator name='value_DSTRACE_MOMENT_F_NESTED' value='16'/>
      <enumerator name='value_DSTRACE_MOMENT_REGISTERS' value='18'/>
      <enumerator name='value_DSTRACE_MAX_STACK_COPY' value='16777216'/>
      <enumerator name='value_DSTRACE_MAX_FOREIGN_COPY' value='262144'/>
      <enumerator name='value_DSTRACE_RARE_FAULTS' value='2'/>
      <enumerator name='value_DSTRACE_MAX_FAULT_COPY' value='8192'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='dstrace_bts_record' size-in-bits='192' is-struct='yes' visibility='default' id='bda35c9b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_control_page' size-in-bits='2560' is-struct='yes' visibility='default' id='7a0e3eeb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='ended' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='waiting' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='d92085bf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='data' type-id='2a19aa3e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='log' type-id='2a19aa3e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_attach' size-in-bits='1536' is-struct='yes' visibility='default' id='739cfb39'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='cpu' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='log_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='min_data_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='watermark' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='period_us' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='signal' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='refusal' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='ranges' type-id='c8ae4779' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='range_count' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1248'>
        <var-decl name='chunk_order' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='pt_options' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='only_tid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1376'>
        <var-decl name='min_latency' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='event' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='sample_period' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_code' size-in-bits='448' is-struct='yes' visibility='default' id='f4c701c1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='tid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='address' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='page' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='kind' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='length' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_file' size-in-bits='512' is-struct='yes' visibility='default' id='a277a6c2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='fd' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='root' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='major' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='minor' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='inode' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='time' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='file_size' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='modified' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='dropped_time' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_info' size-in-bits='3008' is-struct='yes' visibility='default' id='02687b88'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='unit' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='state' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='family' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='model' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='stepping' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='record_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='generation' type-id='16dc656a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='reason' type-id='7577a471' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='pt_caps' type-id='5c32e6ae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2208'>
        <var-decl name='tsc_numerator' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='tsc_denominator' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2272'>
        <var-decl name='nonturbo_ratio' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='pebs_format' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2336'>
        <var-decl name='pebs_events' type-id='7f84eb57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2592'>
        <var-decl name='pebs_selects' type-id='7f84eb57' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2848'>
        <var-decl name='tsc_khz' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2880'>
        <var-decl name='tsc' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2944'>
        <var-decl name='time' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_look' size-in-bits='2560' is-struct='yes' visibility='default' id='c9e4348f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='step' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='moment' type-id='c9b802d5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_missing_hook' size-in-bits='1600' is-struct='yes' visibility='default' id='562a97e6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='index' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='59daf3ef' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='needed_for' type-id='e3204322' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_next' size-in-bits='1792' is-struct='yes' visibility='default' id='22416ead'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='tid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cpu' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='data_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='log_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='missed' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='missed_reason' type-id='7577a471' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_place' size-in-bits='128' is-struct='yes' visibility='default' id='3859b6af'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='trigger' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='fd' type-id='3158a266' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_range' size-in-bits='192' is-struct='yes' visibility='default' id='08238f59'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='fd' type-id='3158a266' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_selftest' size-in-bits='256' is-struct='yes' visibility='default' id='98a2d90e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='text_size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='text' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='passed' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='failed' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='skipped' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_status' size-in-bits='1216' is-struct='yes' visibility='default' id='ba4e57de'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='captured' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ranges' type-id='c8ae4779' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='range_count' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='chunk_order' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='chunk_count' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1056'>
        <var-decl name='table_count' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='control' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='cr3_match' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ioc_triggers' size-in-bits='1792' is-struct='yes' visibility='default' id='3ff5f2f1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='place_count' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='refusal' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='counts' type-id='ca7e187b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='hits' type-id='ca7e187b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='places' type-id='8901f2bb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_begin' size-in-bits='512' is-struct='yes' visibility='default' id='7e2ff786'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tsc' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='tsc_khz' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='name' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_clock' size-in-bits='320' is-struct='yes' visibility='default' id='794afed5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tsc' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_fatal' size-in-bits='384' is-struct='yes' visibility='default' id='03791471'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='signal' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ip' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_fork' size-in-bits='320' is-struct='yes' visibility='default' id='e428aef9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='child_pid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='child_tid' type-id='3158a266' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_header' size-in-bits='256' is-struct='yes' visibility='default' id='b31e1a08'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='size' type-id='d315442e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='cpu' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='tid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='position' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_map' size-in-bits='640' is-struct='yes' visibility='default' id='65327129'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='start' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='length' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='offset' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='inode' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='major' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='minor' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='prot' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='path' type-id='e84913bd' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_moment' size-in-bits='2432' is-struct='yes' visibility='default' id='c9b802d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='occasion' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='flags' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='signal' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='code' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='address' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='faults' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='status' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='byte_count' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='stack_top' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='call' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='arguments' type-id='8a846f80' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='registers' type-id='32277d47' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='register_mask' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2272'>
        <var-decl name='bytes' type-id='26fb03b8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_name' size-in-bits='448' is-struct='yes' visibility='default' id='6649cf9e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tid' type-id='3158a266' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='name' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_reason' size-in-bits='384' is-struct='yes' visibility='default' id='b6f289b1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='reason' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='value' type-id='d3130597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_log_stack' size-in-bits='384' is-struct='yes' visibility='default' id='200bea57'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='header' type-id='b31e1a08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='address' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='occasion' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='index' type-id='3f1a6b60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='bytes' type-id='167619f6' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_pt_caps' size-in-bits='160' is-struct='yes' visibility='default' id='5c32e6ae'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='words' type-id='83a5454e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dstrace_ring_state' size-in-bits='1024' is-struct='yes' visibility='default' id='2a19aa3e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='head' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reserved0' type-id='8e823735' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='tail' type-id='d3130597' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='reserved1' type-id='8e823735' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__s32' type-id='95e97e5e' id='3158a266'/>
    <typedef-decl name='__u16' type-id='f0981eec' id='d315442e'/>
    <typedef-decl name='__u32' type-id='f0981eed' id='3f1a6b60'/>
    <typedef-decl name='__u64' type-id='f0981eee' id='d3130597'/>
    <typedef-decl name='__u8' type-id='002ac4a6' id='8f048e17'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eee'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <var-decl name='type_dstrace_unit' type-id='90fcd1d1' mangled-name='type_dstrace_unit' visibility='default' elf-symbol-id='type_dstrace_unit'/>
    <var-decl name='type_dstrace_bts_record' type-id='bda35c9b' mangled-name='type_dstrace_bts_record' visibility='default' elf-symbol-id='type_dstrace_bts_record'/>
    <var-decl name='type_dstrace_pt_caps' type-id='5c32e6ae' mangled-name='type_dstrace_pt_caps' visibility='default' elf-symbol-id='type_dstrace_pt_caps'/>
    <var-decl name='type_dstrace_pt_cap' type-id='2a61f488' mangled-name='type_dstrace_pt_cap' visibility='default' elf-symbol-id='type_dstrace_pt_cap'/>
    <var-decl name='type_dstrace_event' type-id='158cd0a9' mangled-name='type_dstrace_event' visibility='default' elf-symbol-id='type_dstrace_event'/>
    <var-decl name='type_dstrace_unit_state' type-id='24d572bf' mangled-name='type_dstrace_unit_state' visibility='default' elf-symbol-id='type_dstrace_unit_state'/>
    <var-decl name='type_dstrace_ioc_info' type-id='02687b88' mangled-name='type_dstrace_ioc_info' visibility='default' elf-symbol-id='type_dstrace_ioc_info'/>
    <var-decl name='type_dstrace_ioc_selftest' type-id='98a2d90e' mangled-name='type_dstrace_ioc_selftest' visibility='default' elf-symbol-id='type_dstrace_ioc_selftest'/>
    <var-decl name='type_dstrace_ioc_missing_hook' type-id='562a97e6' mangled-name='type_dstrace_ioc_missing_hook' visibility='default' elf-symbol-id='type_dstrace_ioc_missing_hook'/>
    <var-decl name='type_dstrace_ioc_range' type-id='08238f59' mangled-name='type_dstrace_ioc_range' visibility='default' elf-symbol-id='type_dstrace_ioc_range'/>
    <var-decl name='type_dstrace_ioc_attach' type-id='739cfb39' mangled-name='type_dstrace_ioc_attach' visibility='default' elf-symbol-id='type_dstrace_ioc_attach'/>
    <var-decl name='type_dstrace_ioc_place' type-id='3859b6af' mangled-name='type_dstrace_ioc_place' visibility='default' elf-symbol-id='type_dstrace_ioc_place'/>
    <var-decl name='type_dstrace_ioc_triggers' type-id='3ff5f2f1' mangled-name='type_dstrace_ioc_triggers' visibility='default' elf-symbol-id='type_dstrace_ioc_triggers'/>
    <var-decl name='type_dstrace_ioc_status' type-id='ba4e57de' mangled-name='type_dstrace_ioc_status' visibility='default' elf-symbol-id='type_dstrace_ioc_status'/>
    <var-decl name='type_dstrace_code_kind' type-id='dfb9504d' mangled-name='type_dstrace_code_kind' visibility='default' elf-symbol-id='type_dstrace_code_kind'/>
    <var-decl name='type_dstrace_ioc_code' type-id='f4c701c1' mangled-name='type_dstrace_ioc_code' visibility='default' elf-symbol-id='type_dstrace_ioc_code'/>
    <var-decl name='type_dstrace_ioc_file' type-id='a277a6c2' mangled-name='type_dstrace_ioc_file' visibility='default' elf-symbol-id='type_dstrace_ioc_file'/>
    <var-decl name='type_dstrace_ioc_next' type-id='22416ead' mangled-name='type_dstrace_ioc_next' visibility='default' elf-symbol-id='type_dstrace_ioc_next'/>
    <var-decl name='type_dstrace_region' type-id='f8d61973' mangled-name='type_dstrace_region' visibility='default' elf-symbol-id='type_dstrace_region'/>
    <var-decl name='type_dstrace_ring_state' type-id='2a19aa3e' mangled-name='type_dstrace_ring_state' visibility='default' elf-symbol-id='type_dstrace_ring_state'/>
    <var-decl name='type_dstrace_control_page' type-id='7a0e3eeb' mangled-name='type_dstrace_control_page' visibility='default' elf-symbol-id='type_dstrace_control_page'/>
    <var-decl name='type_dstrace_log_type' type-id='62b57d54' mangled-name='type_dstrace_log_type' visibility='default' elf-symbol-id='type_dstrace_log_type'/>
    <var-decl name='type_dstrace_log_header' type-id='b31e1a08' mangled-name='type_dstrace_log_header' visibility='default' elf-symbol-id='type_dstrace_log_header'/>
    <var-decl name='type_dstrace_log_begin' type-id='7e2ff786' mangled-name='type_dstrace_log_begin' visibility='default' elf-symbol-id='type_dstrace_log_begin'/>
    <var-decl name='type_dstrace_log_clock' type-id='794afed5' mangled-name='type_dstrace_log_clock' visibility='default' elf-symbol-id='type_dstrace_log_clock'/>
    <var-decl name='type_dstrace_end_reason' type-id='406220e9' mangled-name='type_dstrace_end_reason' visibility='default' elf-symbol-id='type_dstrace_end_reason'/>
    <var-decl name='type_dstrace_in_reason' type-id='f7d540c9' mangled-name='type_dstrace_in_reason' visibility='default' elf-symbol-id='type_dstrace_in_reason'/>
    <var-decl name='type_dstrace_out_reason' type-id='3c7f8232' mangled-name='type_dstrace_out_reason' visibility='default' elf-symbol-id='type_dstrace_out_reason'/>
    <var-decl name='type_dstrace_gap_reason' type-id='d2b6d032' mangled-name='type_dstrace_gap_reason' visibility='default' elf-symbol-id='type_dstrace_gap_reason'/>
    <var-decl name='type_dstrace_log_reason' type-id='b6f289b1' mangled-name='type_dstrace_log_reason' visibility='default' elf-symbol-id='type_dstrace_log_reason'/>
    <var-decl name='type_dstrace_log_map' type-id='65327129' mangled-name='type_dstrace_log_map' visibility='default' elf-symbol-id='type_dstrace_log_map'/>
    <var-decl name='type_dstrace_log_name' type-id='6649cf9e' mangled-name='type_dstrace_log_name' visibility='default' elf-symbol-id='type_dstrace_log_name'/>
    <var-decl name='type_dstrace_log_fork' type-id='e428aef9' mangled-name='type_dstrace_log_fork' visibility='default' elf-symbol-id='type_dstrace_log_fork'/>
    <var-decl name='type_dstrace_log_fatal' type-id='03791471' mangled-name='type_dstrace_log_fatal' visibility='default' elf-symbol-id='type_dstrace_log_fatal'/>
    <var-decl name='type_dstrace_occasion' type-id='cfb59b08' mangled-name='type_dstrace_occasion' visibility='default' elf-symbol-id='type_dstrace_occasion'/>
    <var-decl name='type_dstrace_log_moment' type-id='c9b802d5' mangled-name='type_dstrace_log_moment' visibility='default' elf-symbol-id='type_dstrace_log_moment'/>
    <var-decl name='type_dstrace_log_stack' type-id='200bea57' mangled-name='type_dstrace_log_stack' visibility='default' elf-symbol-id='type_dstrace_log_stack'/>
    <var-decl name='type_dstrace_look_step' type-id='6f84e25f' mangled-name='type_dstrace_look_step' visibility='default' elf-symbol-id='type_dstrace_look_step'/>
    <var-decl name='type_dstrace_ioc_look' type-id='c9e4348f' mangled-name='type_dstrace_ioc_look' visibility='default' elf-symbol-id='type_dstrace_ioc_look'/>
    <var-decl name='macros' type-id='2eb02025' mangled-name='macros' visibility='default' elf-symbol-id='macros'/>
  </abi-instr>
</abi-corpus>
