"""What any scenario on a microcontroller needs: its declaration's base, the link, the firmware."""

#: What the ports have as BENCH_BAUD: enough for 64 sealed channels at 250 Hz.
FIRMWARE_BAUD = 2_000_000
