"""What any scenario on a microcontroller needs: its declaration's base, the link, the firmware."""
