# Appended to psutil's Windows module under Wine 8, which lacks the query behind Process.exe().


def _exe_under_wine(pid):
    import ctypes

    kernel = ctypes.WinDLL("kernel32")
    kernel.OpenProcess.restype = ctypes.c_void_p
    handle = ctypes.c_void_p(kernel.OpenProcess(0x1000, False, pid))  # PROCESS_QUERY_LIMITED_INFORMATION
    if not handle:
        raise ProcessLookupError
    path, size = ctypes.create_unicode_buffer(32768), ctypes.c_ulong(32768)
    found = kernel.QueryFullProcessImageNameW(handle, 0, path, ctypes.byref(size))
    kernel.CloseHandle(handle)
    if not found:
        raise PermissionError
    return path.value


cext.proc_exe = _exe_under_wine  # noqa: F821
