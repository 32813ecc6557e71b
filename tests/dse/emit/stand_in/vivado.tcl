# Runs a script for Vivado with each of its commands printed in place of being done.
proc unknown {command args} {
  puts "$command $args"
  if {$command eq "get_property"} { return [expr {[lindex $args 0] eq "PROGRESS" ? "100%" : 0}] }
  return [lindex $args end]
}
source [lindex $argv 0]
