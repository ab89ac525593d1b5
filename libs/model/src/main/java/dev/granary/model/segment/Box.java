package dev.granary.model.segment;

/** A rectangle, with its edges, that encloses some geometries. */
public record Box(double minX, double minY, double maxX, double maxY) {
    /** A box rules out only whole segments, so those of geometries are not merged beyond this size. */
    public static final int SEGMENT_ROWS = 8192;

    public boolean meets(Box other) {
        return minX <= other.maxX && other.minX <= maxX && minY <= other.maxY && other.minY <= maxY;
    }
}
