"""The plugins that come with cu, other than its runtimes. They use only the names that `cu_core` exports."""
