#include <algorithm>
#include <rocksdb/filter_policy.h>
#include <rocksdb/options.h>
#include <rocksdb/table.h>

class FiltersByLevel : public rocksdb::FilterPolicy {
  std::vector<std::unique_ptr<const rocksdb::FilterPolicy>> levels_;

 public:
  explicit FiltersByLevel(const std::vector<double>& settings) {
    for (double bits : settings) levels_.emplace_back(rocksdb::$POLICY);
  }
  const char* Name() const override { return "FiltersByLevel"; }
  const char* CompatibilityName() const override { return levels_[0]->CompatibilityName(); }
  rocksdb::FilterBitsReader* GetFilterBitsReader(const rocksdb::Slice& bits) const override {
    return levels_[0]->GetFilterBitsReader(bits);
  }
  rocksdb::FilterBitsBuilder* GetBuilderWithContext(
      const rocksdb::FilterBuildingContext& context) const override {
    // A file for ingestion has level -1, and gets the last level's filter.
    size_t level = std::min<size_t>(context.level_at_creation, levels_.size() - 1);
    return levels_[level]->GetBuilderWithContext(context);
  }
};

// Call it last, before opening the database.
inline void UseFiltersByLevel(rocksdb::ColumnFamilyOptions& options,
                              rocksdb::BlockBasedTableOptions table) {
  std::vector<double> settings = {$SETTINGS};  // From level 0 on. 0 is no filter.
$SHIFT  table.filter_policy = std::make_shared<FiltersByLevel>(settings);
  table.format_version = $FORMAT;
  table.optimize_filters_for_memory = false;
  options.optimize_filters_for_hits = $FOR_HITS;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
}
