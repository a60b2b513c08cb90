    .section .vectors, "ax"
    .global _start
_start:
    li sp, 0x80060000
    la t0, fault
    csrw mtvec, t0
    call board_main

    .balign 4
fault:
    li sp, 0x80060000
    csrr a0, mcause
    csrr a1, mepc
    call board_fault
