"""Post-quantum KEMs and signatures."""
