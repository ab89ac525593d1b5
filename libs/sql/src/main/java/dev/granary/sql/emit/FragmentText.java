package dev.granary.sql.emit;

import dev.granary.model.error.ErrorCode;
import dev.granary.model.error.GranaryException;
import dev.granary.model.fragment.Fragment;
import dev.granary.model.fragment.JavaCall;
import dev.granary.model.placement.CellInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Collects what a fragment's SQL refers to while that SQL is written, and then cuts the SQL at its holes. */
final class FragmentText {
    /** Brackets a hole's number. Literals never contain it. */
    private static final char MARK = '\0';

    private static final int MAX_LENGTH = 32_000_000;

    private final List<Function<@Nullable CellInfo, Fragment.Part>> holes = new ArrayList<>();
    private final Set<JavaCall> javaCalls;
    private final Map<CellInfo, Map<String, CellInfo>> lenders = new HashMap<>();
    private final SharedTables shared = new SharedTables();
    private final List<ScanRead> reads = new ArrayList<>();
    private final Map<ScanRead, ScanRead> commonRows;
    private final Set<Fragment.Unordered> unordered = new LinkedHashSet<>();
    private int aliases;
    private boolean anyOrder;
    private long groupedRows;
    private int aggregates;

    FragmentText() {
        this(new HashSet<>(), Map.of());
    }

    private FragmentText(Set<JavaCall> javaCalls, Map<ScanRead, ScanRead> commonRows) {
        this.javaCalls = javaCalls;
        this.commonRows = commonRows;
    }

    /** For a further way to write the same fragment, in which these reads start from rows that they have in common. */
    FragmentText another(Map<ScanRead, ScanRead> common) {
        return new FragmentText(javaCalls, common);
    }

    /** Notes a read, and gives that of the rows which it shares with others. */
    Optional<ScanRead> commonRowsOf(ScanRead read) {
        reads.add(read);
        return Optional.ofNullable(commonRows.get(read));
    }

    List<ScanRead> reads() {
        return reads;
    }

    SharedTables shared() {
        return shared;
    }

    /** Unique within the fragment, so that a sub-query can name an outer column at any depth. */
    String newAlias() {
        return "t" + aliases++;
    }

    /** Differs from every id that the binder gives. */
    int newOuterId() {
        return - ++aliases;
    }

    /** A new hole. The filling gives what goes in it on each cell that runs the fragment. */
    String hole(Function<@Nullable CellInfo, Fragment.Part> filling) {
        holes.add(filling);
        return MARK + Integer.toString(holes.size() - 1) + MARK;
    }

    /** Notes, while a cell's holes are filled, where it finds a file that it does not hold. */
    void borrows(CellInfo cell, String segmentId, CellInfo lender) {
        lenders.computeIfAbsent(cell, absent -> new HashMap<>()).put(segmentId, lender);
    }

    void allowAnyOrder() {
        anyOrder = true;
    }

    void allowAnyOrderOf(int input) {
        unordered.add(new Fragment.Unordered(input));
    }

    void groups(long rows, int calls) {
        groupedRows = Math.max(groupedRows, rows);
        aggregates += Math.max(1, calls);
    }

    void uses(JavaCall call) {
        javaCalls.add(call);
    }

    static void requireShort(String sql) {
        if (sql.length() > MAX_LENGTH) {
            throw new GranaryException(ErrorCode.LIMIT_EXCEEDED, "The statement is too complex to run");
        }
    }

    Fragment fragment(String sql, @Nullable CellInfo cell, List<Fragment.Part> shortcut) {
        List<Fragment.Part> parts = parts(sql, cell);
        parts.addAll(unordered);
        if (groupedRows > 0) {
            parts.add(new Fragment.Grouping(groupedRows, aggregates));
        }
        return new Fragment(parts, shortcut, javaCalls, lenders.getOrDefault(cell, Map.of()), null);
    }

    List<Fragment.Part> parts(String sql, @Nullable CellInfo cell) {
        List<Fragment.Part> parts = new ArrayList<>();
        String[] pieces = shared.before(sql).split(String.valueOf(MARK), -1);
        for (int i = 0; i < pieces.length; i++) {
            parts.add(
                    i % 2 == 0
                            ? new Fragment.Text(pieces[i])
                            : holes.get(Integer.parseInt(pieces[i])).apply(cell));
        }
        if (anyOrder) {
            parts.add(new Fragment.AnyOrder());
        }
        return parts;
    }
}
