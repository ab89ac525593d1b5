package dev.granary.coordinator.mview;

import static org.assertj.core.api.Assertions.assertThat;

import dev.granary.model.catalog.Column;
import dev.granary.model.catalog.Compression;
import dev.granary.model.catalog.LeafMark;
import dev.granary.model.catalog.ObjectName;
import dev.granary.model.catalog.Table;
import dev.granary.model.catalog.TableDefinition;
import dev.granary.model.segment.DeletionVector;
import dev.granary.model.segment.Segment;
import dev.granary.model.type.SqlType;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class LastReadsTest {
    private static final long VIEW = 1;
    private static final TableDefinition TABLE = TableDefinition.plain(
            new ObjectName("ADMIN", "T"), List.of(new Column(1, "N", SqlType.NUMBER, false, null)));

    private final LastReads reads = new LastReads();
    private final Table built = table(segment("a", 1), segment("b"));
    private final Table now = table(segment("a", 1, 2), segment("b", 3), segment("c", 4));

    @Test
    void findsTheSegmentsAsTheViewReadThem() {
        reads.remember(VIEW, built);
        reads.remember(VIEW + 1, now);

        assertThat(found(built, now)).contains(built.segments());
    }

    @Test
    void withNothingRememberedItFindsOnlySegmentsThatWereWhole() {
        Table whole = table(segment("a"), segment("b"));

        assertThat(found(whole, now)).contains(whole.segments());
        assertThat(found(built, now)).isEmpty();
    }

    @Test
    void theReadOfARefreshThatDidNotCommitIsRefused() {
        reads.remember(VIEW, table(segment("a", 2), segment("b")));
        assertThat(found(built, now)).isEmpty();

        reads.remember(VIEW, table(segment("a"), segment("b", 1)));
        assertThat(found(built, now)).isEmpty();
    }

    @Test
    void aSegmentThatHasGoneIsNeverNamed() {
        reads.remember(VIEW, built);

        assertThat(found(built, table(segment("a", 1), segment("c")))).isEmpty();
    }

    private Optional<List<Segment>> found(Table marked, Table today) {
        return LeafMark.of(marked, 0).findIn(reads.undeleted(VIEW, today, 0));
    }

    private static Table table(Segment... segments) {
        return Table.empty(TABLE).append(0, List.of(segments));
    }

    private static Segment segment(String id, int... deleted) {
        return new Segment(id, 10, 0, "none:0", Compression.BASIC, List.of())
                .minus(DeletionVector.uncommitted(RoaringBitmap.bitmapOf(deleted)));
    }
}
