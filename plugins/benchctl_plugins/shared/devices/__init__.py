"""What any scenario on a microcontroller needs: its declaration's base, the link, the firmware."""

FIRMWARE_BAUD = 2_000_000
