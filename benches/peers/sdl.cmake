# Only SDL's software renderer is timed, so its build needs no window system's or GPU's headers.
foreach(part X11 WAYLAND KMSDRM OPENGL OPENGLES VULKAN DBUS IBUS LIBUDEV)
    set(SDL_${part} OFF CACHE BOOL "" FORCE)
endforeach()
