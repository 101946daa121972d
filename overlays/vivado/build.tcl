# Builds the design in this folder, with Vivado 2022.1 or later:
#
#     vivado -mode batch -source build.tcl
#
# settings.tcl says what to build. The folder may be moved to another machine. A design that meets
# timing leaves NAME.bit here, and NAME.hwh for a PYNQ board. One that does not leaves neither.

set here [file dirname [file normalize [info script]]]
source [file join $here settings.tcl]
source [file join $here block_design.tcl]

proc require_version {} {
    set found [version -short]
    if {[regexp {^(\d{4})\.} $found -> year] && $year < 2022} {
        error "Vivado 2022.1 or later is needed; this is $found"
    }
}

proc create_sources {} {
    global here pqc
    if {[llength [get_parts -quiet $pqc(part)]] == 0} {
        error "this Vivado has no part $pqc(part): check the name, or install its device family"
    }
    create_project -force pqc [file join $here vivado] -part $pqc(part)
    # add_files takes the language from the extension, which keeps the .v wrapper Verilog.
    foreach name $pqc(sources) {
        add_files -norecurse [list [file join $here rtl $name]]
    }
    foreach name $pqc(constraints) {
        add_files -fileset constrs_1 -norecurse [list [file join $here $name]]
    }
    update_compile_order -fileset sources_1
}

proc complete_run {run args} {
    global here pqc
    launch_runs $run -jobs $pqc(jobs) {*}$args
    # Some versions raise an error when the run fails, and some only leave it unfinished.
    catch {wait_on_run $run}
    if {[get_property PROGRESS [get_runs $run]] ne "100%"} {
        error "$run failed: see [file join $here vivado pqc.runs $run runme.log]"
    }
}

# Vivado only warns when it ignores an initial block, which would leave a table of constants empty.
# A block design's modules are synthesised in runs of their own, so every run's log is read.
proc require_initial_blocks {} {
    global here
    foreach log [glob -nocomplain -directory [file join $here vivado pqc.runs] */runme.log] {
        set file [open $log]
        set text [read $file]
        close $file
        if {[regexp -line {\[Synth 8-6896\].*} $text warning]} {
            error "Vivado ignored an initial block, so results would be wrong: $warning"
        }
    }
}

# The fastest clock that the board can make, below the failed one, at which the paths would pass.
proc passing_mhz {timed_mhz slack} {
    global pqc
    set limit [expr {1000.0 / (1000.0 / $timed_mhz - $slack)}]
    foreach mhz $pqc(slower_mhz) {
        if {$mhz <= $limit} {return $mhz}
    }
    return [expr {floor($limit * 100) / 100}]
}

# Writes timing.txt, and returns why the timing fails, or nothing if it is met.
proc judge_timing {timed_mhz} {
    global here
    set run [get_runs impl_1]
    set setup [get_property STATS.WNS $run]
    set hold [get_property STATS.WHS $run]
    set pulse [get_property -quiet STATS.TPWS $run]
    if {![string is double -strict $setup] || ![string is double -strict $hold]} {
        return "Vivado reports no slack, so the design was not timed: see timing.rpt"
    }
    set file [open [file join $here timing.txt] w]
    puts $file "vivado [version -short]\nmhz $timed_mhz\nwns $setup\nwhs $hold"
    close $file
    set failed [format "timing failed at %.2f MHz" $timed_mhz]
    if {$setup < 0} {
        set mhz [passing_mhz $timed_mhz $setup]
        return "$failed by [expr {-$setup}] ns; build again with --mhz $mhz, which would pass"
    }
    if {$hold < 0} {
        return "$failed: a hold time is missed by [expr {-$hold}] ns, at any clock; see timing.rpt"
    }
    if {[string is double -strict $pulse] && $pulse < 0} {
        return "$failed: a clock pulse is too short; see timing.rpt, and try a lower --mhz"
    }
    return ""
}

proc build {} {
    global here pqc
    set bit [file join $here $pqc(name).bit]
    set hwh [file join $here $pqc(name).hwh]
    file delete $bit $hwh
    foreach name {timing.txt timing.rpt utilization.rpt} {file delete [file join $here $name]}
    require_version
    create_sources

    set on_pynq [expr {$pqc(family) in {zynq zynqmp}}]
    set timed_mhz $pqc(mhz)
    if {$on_pynq} {set timed_mhz [create_system $pqc(family) $pqc(mhz)]}
    set_property top $pqc(top) [current_fileset]
    update_compile_order -fileset sources_1

    if {$pqc(family) eq "out_of_context"} {
        set_property -name {STEPS.SYNTH_DESIGN.ARGS.MORE OPTIONS} -value {-mode out_of_context} \
            -objects [get_runs synth_1]
        set last_step {}
    } else {
        set last_step {-to_step write_bitstream}
    }
    complete_run synth_1
    require_initial_blocks
    complete_run impl_1 {*}$last_step
    open_run impl_1
    report_utilization -file [file join $here utilization.rpt]
    report_timing_summary -file [file join $here timing.rpt]

    # Vivado writes a bitstream even when timing fails.
    set written [file join $here vivado pqc.runs impl_1 $pqc(top).bit]
    set failure [judge_timing $timed_mhz]
    if {$failure ne ""} {
        file delete $written
        error $failure
    }
    if {$on_pynq} {
        file copy [file join $here vivado pqc.gen sources_1 bd system hw_handoff system.hwh] $hwh
    }
    if {[llength $last_step]} {
        file copy $written $bit
        puts "pynq-pqc: wrote $bit"
    }
    puts "pynq-pqc: timing is met; the reports are in $here"
}

file delete [file join $here error.txt]
if {[catch build message]} {
    set file [open [file join $here error.txt] w]
    puts $file $message
    close $file
    error $message $::errorInfo
}
