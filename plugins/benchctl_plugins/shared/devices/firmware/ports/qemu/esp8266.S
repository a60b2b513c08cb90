    .section .vectors, "ax"
vectors:
    /* The debug, NMI, kernel, user and double-exception vectors all lie in these bytes. */
    .rept 8
    .balign 16
    j fault
    .endr

    .text
    .literal_position
    .balign 4
    .global _start
_start:
    movi a1, 0x3FFFC000
    movi a2, vectors
    wsr.vecbase a2
    movi a2, 15             /* leave exception mode, with interrupts masked */
    wsr.ps a2
    rsync
    call0 board_main
fault:
    movi a1, 0x3FFFC000
    rsr.exccause a2
    rsr.epc1 a3
    call0 board_fault
