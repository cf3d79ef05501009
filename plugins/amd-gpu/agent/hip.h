/* Follows the program's calls into HIP, through the hook that HIP keeps for tracers. */
#ifndef AMD_GPU_HIP_H
#define AMD_GPU_HIP_H

/* Hooks each copy of HIP that is loaded and was not seen before, or says why it cannot. It calls
 * nothing that starts HIP, so it is safe while HIP starts; the call that started it is then seen
 * too. It takes the loader's lock only when it finds a new copy, and keeps errno. */
void hip_attach(void);

#endif
