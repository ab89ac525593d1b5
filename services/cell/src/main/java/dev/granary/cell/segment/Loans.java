package dev.granary.cell.segment;

import com.google.common.util.concurrent.Striped;
import dev.granary.model.error.Cancellation;
import dev.granary.model.fragment.TableRead.SegmentFile;
import dev.granary.model.placement.CellInfo;
import dev.granary.model.segment.Fingerprint;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.LongSupplier;

/**
 * Files of small tables that a cell has borrowed from others, so that it can join them without being sent their rows.
 * They are no copies to the catalog, and any that is not being read may go.
 */
public final class Loans {
    private static final long MAX_BYTES = 4L << 30;
    private static final long UNUSED = Duration.ofHours(1).toNanos();

    public interface Lenders {
        void fetch(Fingerprint segment, CellInfo lender, OutputStream out, Cancellation cancellation)
                throws IOException;
    }

    private static final class Loan {
        int readers;
        long lastRead;
        long bytes;
    }

    private final SegmentStore own;
    private final SegmentStore store;
    private final Lenders lenders;
    private final LongSupplier nanoTime;
    private final Striped<Lock> fetching = Striped.lock(64);
    /** By segment id, the least recently read first. */
    private final Map<String, Loan> loans = new LinkedHashMap<>(16, 0.75f, true);

    private long bytes;

    public Loans(SegmentStore own, Lenders lenders, LongSupplier nanoTime) {
        this.own = own;
        this.store = own.in(own.folder().borrowed());
        this.lenders = lenders;
        this.nanoTime = nanoTime;
    }

    /** The borrower's own segments. */
    public SegmentStore own() {
        return own;
    }

    public SegmentStore store() {
        return store;
    }

    /** One fragment's hold on borrowed files. */
    public final class Hold implements AutoCloseable {
        private final List<Loan> held = new ArrayList<>();

        /** Returns once the segment's file is here. */
        public void borrow(SegmentFile segment, CellInfo lender, Cancellation cancellation) {
            Loan loan = pin(segment.id());
            held.add(loan);
            Lock lock = fetching.get(segment.id());
            lock.lock();
            try {
                if (store.bytes(segment.id()) == 0
                        || store.integrity().damaged().contains(segment.id())) {
                    Fingerprint wanted = new Fingerprint(segment.id(), segment.checksum());
                    new Copies(store).keep(wanted, out -> lenders.fetch(wanted, lender, out, cancellation));
                    resize(loan, store.bytes(segment.id()));
                }
            } finally {
                lock.unlock();
            }
        }

        @Override
        public void close() {
            release(held);
        }
    }

    public synchronized Set<String> segmentIds() {
        return Set.copyOf(loans.keySet());
    }

    /** Deletes those of these files that are not being read. */
    public synchronized void forget(Set<String> segmentIds) {
        loans.entrySet()
                .removeIf(entry -> segmentIds.contains(entry.getKey()) && delete(entry.getKey(), entry.getValue()));
    }

    private boolean delete(String segmentId, Loan loan) {
        if (loan.readers == 0) {
            store.deleteIfUnchanged(segmentId, store.stamp(segmentId));
            bytes -= loan.bytes;
        }
        return loan.readers == 0;
    }

    private synchronized Loan pin(String segmentId) {
        Loan loan = loans.computeIfAbsent(segmentId, absent -> new Loan());
        loan.readers++;
        loan.lastRead = nanoTime.getAsLong();
        return loan;
    }

    private synchronized void resize(Loan loan, long size) {
        bytes += size - loan.bytes;
        loan.bytes = size;
    }

    private synchronized void release(List<Loan> held) {
        held.forEach(loan -> loan.readers--);
        for (Iterator<Map.Entry<String, Loan>> oldest = loans.entrySet().iterator(); oldest.hasNext(); ) {
            Map.Entry<String, Loan> entry = oldest.next();
            Loan loan = entry.getValue();
            if (bytes <= MAX_BYTES && nanoTime.getAsLong() - loan.lastRead < UNUSED) {
                return;
            } else if (delete(entry.getKey(), loan)) {
                oldest.remove();
            }
        }
    }
}
