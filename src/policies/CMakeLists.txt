plimsoll_folder(USES model rules learn forecast cost search LIBRARIES absl::strings TBB::tbb TEST_USES planner formats)
