ENTRY(_start)
MEMORY {
    code (rx) : ORIGIN = 0x40100000, LENGTH = 1M
    data (rw) : ORIGIN = 0x3FFE8000, LENGTH = 72K /* the stack has the 8K above */
}
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.literal .text .literal.* .text.*) } > code
    .data : { *(.rodata .rodata.* .data .data.*) } > data
    .bss : { *(.bss .bss.* COMMON) } > data
}
