/* For HIP 6's headers under clang 22 and later. */
#if defined(__GFX8__) || defined(__GFX9__) || !defined(__AMDGCN__)
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
