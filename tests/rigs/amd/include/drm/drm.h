/* <linux/kfd_ioctl.h> wants this header, which Debian leaves out, only for the integer types. */
#include <linux/types.h>
