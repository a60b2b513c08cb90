ENTRY(_start)
MEMORY {
    code (rx) : ORIGIN = 0x80000000, LENGTH = 128K
    data (rw) : ORIGIN = 0x80020000, LENGTH = 224K /* the stack has the 32K above */
}
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > code
    .data : { *(.rodata .rodata.* .srodata .srodata.* .data .data.* .sdata .sdata.*) } > data
    .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > data
}
