"""What any scenario on post-quantum schemes needs: parameters, tables and back ends."""
