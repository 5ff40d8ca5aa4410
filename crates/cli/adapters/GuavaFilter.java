import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.Function;

/**
 * Guava's BloomFilter behind bloomlab's line protocol. Keys are strings, or longs with --long.
 * To measure another filter, change the calls on {@code filter}.
 *
 * <pre>bloomlab measure --exec 'java -cp guava.jar GuavaFilter.java' --keys url --n 10k --fpr 1%</pre>
 */
public class GuavaFilter {
  public static void main(String[] args) throws IOException {
    if (args.length == 0) {
      serve(Funnels.stringFunnel(UTF_8), key -> key);
    } else if (args.length == 1 && args[0].equals("--long")) {
      serve(
          Funnels.longFunnel(),
          key -> key.startsWith("-") ? Long.parseLong(key) : Long.parseUnsignedLong(key));
    } else {
      throw new IllegalArgumentException("the only option is --long");
    }
  }

  static <T> void serve(Funnel<? super T> funnel, Function<String, T> parse) throws IOException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    BloomFilter<T> filter = null;
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split(" ");
      switch (words[0]) {
        case "new":
          long n = Long.parseLong(words[1]);
          filter = BloomFilter.create(funnel, n, rate(n, words[2], words[4]));
          ByteBuffer header = serialised(filter);
          System.out.println(64L * header.getInt(2) + " " + Byte.toUnsignedInt(header.get(1)));
          break;
        case "add":
          for (int left = Integer.parseInt(words[1]); left > 0; left--) {
            filter.put(parse.apply(in.readLine()));
          }
          break;
        case "query":
          StringBuilder answers = new StringBuilder();
          for (int left = Integer.parseInt(words[1]); left > 0; left--) {
            answers.append(filter.mightContain(parse.apply(in.readLine())) ? '1' : '0');
          }
          System.out.println(answers);
          break;
        case "ones":
          System.out.println(BitSet.valueOf(serialised(filter).position(6)).cardinality());
          break;
        default:
          throw new IllegalArgumentException("unknown request: " + line);
      }
      System.out.flush();
    }
  }

  /** Guava is sized only by a rate, so M becomes the rate that gives it. Guava then chooses k. */
  static double rate(long n, String m, String p) {
    double ln2 = Math.log(2);
    // Guava rounds down, so aim half a bit high.
    return m.equals("-") ? Double.parseDouble(p) : Math.exp(-(Long.parseLong(m) + 0.5) * ln2 * ln2 / n);
  }

  /** A strategy byte, k as a byte, the number of longs as an int, and then the longs. */
  static ByteBuffer serialised(BloomFilter<?> filter) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    filter.writeTo(bytes);
    return ByteBuffer.wrap(bytes.toByteArray());
  }
}
