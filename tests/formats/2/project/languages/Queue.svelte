<script module>
  export const LIMIT = 256;
</script>

<script lang="ts">
  export let size = 3;
  let count = $state(0);
  $: doubled = count * 2;

  function parse(start: number) {
    log("parsing it");
    return (start + 1) * 4;
  }

  function gone() { return 1 }
</script>

<svelte:head>
  <script>var hidden = 1</script>
</svelte:head>

{#if count < size}<button onclick={gone}>{doubled}</button>{/if}
