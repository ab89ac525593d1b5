package dev.granary.sql.prune;

import dev.granary.model.catalog.Table;
import dev.granary.model.fragment.TableRead;
import dev.granary.model.segment.Segment;
import java.util.List;
import java.util.Set;

/**
 * The segments that one scan reads.
 *
 * @param partitions the positions of the partitions that were not pruned
 * @param skippedMarks the marks of segments that the scan's conditions ruled out; reading them would change nothing
 */
public record ScanChoice(
        Table table, List<Integer> partitions, List<Segment> segments, Set<String> skippedMarks, long bytesEligible) {
    static String markOf(Segment segment) {
        return TableRead.SegmentFile.of(segment).mark();
    }

    public long rows() {
        return segments.stream().mapToLong(Segment::liveRows).sum();
    }

    public long bytesSkipped() {
        return bytesEligible - segments.stream().mapToLong(Segment::bytes).sum();
    }

    public int partitionsTotal() {
        return table.definition().partitioning().partitions().size();
    }
}
