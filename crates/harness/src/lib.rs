//! Plans and runs bloomlab's measurements.
