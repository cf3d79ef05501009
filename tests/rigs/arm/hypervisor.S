/* The least of a hypervisor. It does what a cloud's does to the PMU: hides all but COUNTERS of the
 * programmable counters, and gives the core the identity MIDR. Then it enters Linux at EL1, and is
 * never called again. QEMU boots it as a kernel, and Linux's image follows it in the same file. */

#define LINUX_OFFSET 0x200000 /* the alignment that Linux wants */

header:                             /* as in Linux's Documentation/arch/arm64/booting.rst */
    b       start
    .long   0
    .quad   0                       /* the offset to load at */
    .quad   0x4000000               /* the memory to keep free, for Linux too */
    .quad   0xa                     /* little-endian, 4 KiB pages, anywhere in memory */
    .quad   0, 0, 0
    .ascii  "ARM\x64"
    .long   0

start:                              /* x0 has the device tree, for Linux */
    mov     x1, #COUNTERS
    msr     mdcr_el2, x1            /* HPMN, and no traps */
    ldr     x1, =MIDR
    msr     vpidr_el2, x1
    mrs     x1, mpidr_el1
    msr     vmpidr_el2, x1

    mov     x1, #1 << 31
    msr     hcr_el2, x1             /* EL1 is AArch64 */
    mov     x1, #3
    msr     cnthctl_el2, x1         /* it may use the timers */
    msr     cntvoff_el2, xzr
    mov     x1, #0x33ff
    msr     cptr_el2, x1            /* and floating point */
    ldr     x1, =0x30d00800
    msr     sctlr_el1, x1           /* its MMU and caches are off */
    mov     x1, #0x3c5
    msr     spsr_el2, x1            /* and its interrupts masked */

    adr     x1, header
    add     x1, x1, #LINUX_OFFSET
    msr     elr_el2, x1
    mov     x1, #0
    mov     x2, #0
    mov     x3, #0
    eret

    .ltorg
    .org    LINUX_OFFSET
