/* There is no heap: whatever asks for one fails to link. */
MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 64K
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
ENTRY(on_reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(ram) + LENGTH(ram))
    KEEP(*(.vectors))
    *(.text* .rodata*)
    . = ALIGN(4);
    constructors_begin = .;
    KEEP(*(.init_array*))
    constructors_end = .;
  } > flash
  .data : { data_begin = .; *(.data*) . = ALIGN(4); data_end = .; } > ram AT > flash
  data_image = LOADADDR(.data);
  .bss : { zeros_begin = .; *(.bss*) . = ALIGN(4); zeros_end = .; } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
}
